"""Defines the `evaluate` command, which measures docsort on labelled documents."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli import options, output
from docsort.errors import UsageError
from docsort.names import counted

if TYPE_CHECKING:
    from docsort.evaluation.scores import Scores


def evaluate(
    corpus: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="A folder per type, or known/ and unknown/.")
    ],
    shots: Annotated[int, typer.Option(min=1, metavar="N", help="Examples of each type.")] = 5,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Random draws, or orders.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the draws.")] = 0,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method", metavar="NAME,...", help=f"{options.METHOD_NAMES}. Several, or all, to compare."
        ),
    ] = None,
    stream: Annotated[
        bool,
        typer.Option("--stream", help="Start with no examples, and ask whenever a file is not accepted."),
    ] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", dir_okay=False, help="Also write a page of charts.")
    ] = None,
    ocr: options.Ocr = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Measure docsort on your own labelled documents."""
    from docsort.evaluation.comparison import compare
    from docsort.evaluation.scores import served_best

    if report:
        _check_report(report)
    names = [name for each in methods or ["default"] for name in each.replace(",", " ").split()]
    with output.progress("Evaluating") as advance:
        done = compare(
            corpus,
            names,
            shots=shots,
            repeats=repeats,
            seed=seed,
            stream=stream,
            ocr=ocr,
            jobs=jobs,
            progress=advance,
        )
    scores = {name: each.scores for name, each in done.items()}
    best = served_best(scores)
    protocol = {"shots": None if stream else shots, "repeats": repeats, "seed": seed}
    if as_json:
        for name, own in scores.items():
            served = {"best_for": [type for type in best if name in best[type]]} if len(scores) > 1 else {}
            output.show_json({"method": name} | asdict(own) | protocol | served)
    else:
        _show_types(scores, best)
        output.show()
        _show_rates(scores)
    first = next(iter(done.values()))
    for message in (*first.notes, *map(output.describe, first.failures)):
        output.say(message)
    if report:
        from docsort.evaluation.report import render

        draws = f"{counted(shots, 'example')} of each type, in {counted(repeats, 'draw')}"
        how = f"A stream from an empty model, in {counted(repeats, 'order')}" if stream else draws
        page = render(done, corpus.resolve().name, f"{how} with seed {seed}.", ocr, jobs)
        output.save(report, page.encode(errors="backslashreplace"), "report")
    if first.failures:
        raise typer.Exit(1)


def _check_report(report: Path) -> None:
    """Refuse a report that cannot be saved, before the evaluation takes its time."""
    if not (report.suffix.lower() in (".html", ".htm") and report.parent.is_dir()):
        raise UsageError(f"{report}: cannot be the report. Name an .html file in a folder that exists.")
    places = [report] if report.exists() else []
    if report.is_file() or not report.exists():  # Anything but a pipe is written as a new file.
        places.append(report.resolve().parent)
    if not all(os.access(place, os.W_OK) for place in places):
        raise UsageError(f"{report}: cannot be written. Check its permissions, or choose another place.")


def _show_types(scores: dict[str, Scores], best: dict[str, list[str]]) -> None:
    """Print each type's recall and precision, with a column for each method."""
    first, several = next(iter(scores.values())), len(scores) > 1
    rates = (
        ("recall", "precision")
        if several or first.asked is not None
        else ("recall", "precision", "automation")
    )
    columns = [(rate, name) for rate in rates for name in scores]
    rows: list[list[object]] = [["type", "tested", *(name if several else rate for rate, name in columns)]]
    for type, own in first.per_type.items():
        rows.append(
            [type, own.tested, *(f"{getattr(scores[m].per_type[type], rate):.1%}" for rate, m in columns)]
        )
    total = sum(own.tested for own in first.per_type.values())
    rows.append(["all", total, *(f"{getattr(scores[name], rate):.1%}" for rate, name in columns)])
    if several:
        rows.insert(0, ["", "", *(rate * (name == columns[0][1]) for rate, name in columns)])
        winners = (
            "all alike" if len(own) == len(scores) else ", ".join(own) or "none" for own in best.values()
        )
        rows = [[*row, note] for row, note in zip(rows, ["", "served best by", *winners, ""], strict=True)]
    output.show_table(rows, notes=several)


def _show_rates(scores: dict[str, Scores]) -> None:
    """Print the overall rates, each with its meaning."""
    from docsort.evaluation.scores import headline

    meanings = headline(next(iter(scores.values())))
    rows = [
        [rate.replace("_", " "), *(f"{getattr(own, rate):.1%}" for own in scores.values()), meaning]
        for rate, meaning in meanings.items()
    ]
    output.show_table([["", *scores, ""], *rows] if len(scores) > 1 else rows, notes=True)
