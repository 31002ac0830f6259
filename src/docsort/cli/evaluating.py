"""The evaluate command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from docsort.cli import options, output


def evaluate(
    corpus: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="A folder per type, or known/ and unknown/.")
    ],
    shots: Annotated[int, typer.Option(min=1, metavar="N", help="Examples of each type.")] = 5,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Random draws of examples.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the draws.")] = 0,
    method: options.Method = None,
    ocr: options.Ocr = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Measure docsort on your own labelled documents."""
    from docsort.workflows import evaluation

    with output.progress("Evaluating") as advance:
        done = evaluation.evaluate(
            corpus,
            shots=shots,
            repeats=repeats,
            seed=seed,
            method=method,
            ocr=ocr,
            jobs=jobs,
            progress=advance,
        )
    scores = done.scores
    if as_json:
        output.show_json(asdict(scores) | {"shots": shots, "repeats": repeats, "seed": seed})
    else:
        rows = [
            [name, each.tested, *(f"{rate:.1%}" for rate in (each.recall, each.precision, each.automation))]
            for name, each in scores.per_type.items()
        ]
        output.show_table([["type", "tested", "recall", "precision", "automation"], *rows])
        output.show()
        output.show(
            f"accuracy       {scores.accuracy:6.1%}  of known documents have the right likeliest type"
        )
        output.show(
            f"automation     {scores.automation:6.1%}  of known documents are filed rightly with no person"
        )
        output.show(f"misfiled       {scores.misfiled:6.1%}  of filed documents are under a wrong type")
        if scores.unknown_tested:
            output.show(f"unknown filed  {scores.unknown_filed:6.1%}  of unknown documents are filed")
    for failure in done.failures:
        output.say(output.describe(failure))
    if done.failures:
        raise typer.Exit(1)
