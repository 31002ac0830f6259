"""Plots the share of right answers against their confidence."""

from itertools import pairwise
from statistics import fmean

from docsort.evaluation.scores import Outcome

EDGES = (0, 0.05, 0.25, 0.5, 0.7, 0.85, 0.95, 0.99, 1.01)  # Of the bands of confidence.
COLOURS = ("#0b62c4", "#c2410c")
SIDE, LEFT, TOP = 340, 56, 16  # Of the plot, and its margins.


def bands(outcomes: list[Outcome]) -> list[tuple[float, float, int]]:
    """Return for each band its mean confidence, its share of right answers, and its size."""
    members = ([e for e in outcomes if low <= e.result.confidence < high] for low, high in pairwise(EDGES))
    return [
        (fmean(e.result.confidence for e in own), fmean(e.best == e.truth for e in own), len(own))
        for own in members
        if own
    ]


def plot(curves: dict[str, list[Outcome]]) -> str:
    """Return an SVG picture with a curve for each set of outcomes."""
    marks = []
    for percent in range(0, 101, 20):
        along = SIDE * percent / 100
        marks += [
            f'<path d="M0 {along}h{SIDE}M{along} 0v{SIDE}" stroke="#e5e7eb"/>',
            f'<text x="-6" y="{SIDE - along + 4}" text-anchor="end">{percent}</text>',
            f'<text x="{along}" y="{SIDE + 17}" text-anchor="middle">{percent}</text>',
        ]
    marks.append(f'<path d="M0 {SIDE}L{SIDE} 0" stroke="#6b7280" stroke-dasharray="4 4"/>')
    for row, (colour, (name, outcomes)) in enumerate(zip(COLOURS, curves.items(), strict=False)):
        points = [(SIDE * confidence, SIDE * (1 - right)) for confidence, right, _ in bands(outcomes)]
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        marks.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        marks += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>' for x, y in points]
        marks.append(f'<text x="10" y="{20 + 18 * row}" fill="{colour}">{name}</text>')
    marks += [
        f'<text x="{SIDE / 2}" y="{SIDE + 36}" text-anchor="middle">Confidence, %</text>',
        f'<text transform="translate(-38 {SIDE / 2}) rotate(-90)" text-anchor="middle">Right, %</text>',
    ]
    width, height = LEFT + SIDE + 20, TOP + SIDE + 46
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12" fill="#1f2937">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<g transform="translate({LEFT} {TOP})">\n' + "\n".join(marks) + "\n</g>\n</svg>\n"
    )
