"""Defines the `rules` commands, which try a rule file and allow its code."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli import options, output
from docsort.cli.output import show
from docsort.errors import UsageError
from docsort.evidence.choices import Decision, Fusion
from docsort.names import listed

if TYPE_CHECKING:
    from docsort.sorter.rule_trial import TrialResult

MAX_ROWS = 10  # Of the types and of the masses. JSON has them all.

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Work with a rule file.")


@app.command()
def allow(
    rules: Annotated[
        Path | None,
        typer.Argument(metavar="[RULES.toml]", readable=False, help="A rule file, in place of the model's."),
    ] = None,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Allow the Python code of a model's rules to run.

    The code runs with your rights, so read it first. After a change to the rules or the code, allow it again.
    """
    from docsort.model import ModelFolder
    from docsort.rules.permission import VARIABLE, allow_code

    code = allow_code(rules or ModelFolder(model).rules)
    if not code.functions:
        show(f"{code.rule_file} names no Python code, so it needs no permission.")
        return
    show(f"{code.rule_file} may now run this code with your rights, until the rules or the code change:")
    for function in code.functions:
        show(f"  function  {function}")
    for file in code.files:
        show(f"  file      {file}")
    show(f"To allow the same in a service or a container, set {VARIABLE}={code.fingerprint}")


@app.command("try")
def try_(
    rules: Annotated[Path, typer.Argument(metavar="RULES.toml", readable=False)],
    file: Annotated[Path | None, typer.Argument(metavar="FILE", readable=False)] = None,
    scores: Annotated[
        list[str] | None,
        typer.Option("--score", metavar="NAME=VALUE", help="A value from 0 to 1, in place of measuring it."),
    ] = None,
    fusion: Annotated[Fusion | None, typer.Option(help="[default: the file's, else evidence]")] = None,
    decision: Annotated[Decision | None, typer.Option(help="[default: the file's, else compromise]")] = None,
    ocr: options.Ocr = None,
    as_json: options.Json = False,
) -> None:
    """Show what a rule file decides by itself, and each value's effect."""
    from docsort.rules.file import read_rules
    from docsort.sorter.rule_trial import try_rules

    read = read_rules(rules)
    read = replace(read, fusion=fusion or read.fusion, decision=decision or read.decision)
    trial = try_rules(read, file, dict(map(_score, scores or ())), ocr)
    if not as_json:
        return _show(trial)
    ruling = {key: value for key, value in asdict(trial.ruling).items() if key != "tied"}
    filing = {key: getattr(trial.result, key) for key in ("status", "type", "reason")}
    return output.show_json(
        ruling | {"rules": [asdict(each) for each in trial.measurements], "filing": filing}
    )


def _score(text: str) -> tuple[str, float]:
    name, _, figure = text.rpartition("=")
    try:
        if name and 0 <= float(figure) <= 1:
            return name.strip(), float(figure)
    except ValueError:
        pass
    raise UsageError(f"--score {text}: give a name and a value from 0 to 1, such as logo=0.8.")


def _show(trial: TrialResult) -> None:
    ruling, result = trial.ruling, trial.result
    output.show_measurements(trial.measurements)
    if ranked := ruling.candidates[:MAX_ROWS]:
        fields = [
            field for field in ("score", "belief", "plausibility") if getattr(ranked[0], field) is not None
        ]
        rows = [[f"  {each.type}", *(f"{getattr(each, field):.4f}" for field in fields)] for each in ranked]
        show()
        output.show_table([["Types" + " (approximate)" * ruling.approximate, *fields], *rows])
    if ruling.masses:
        rows = [[f"  {each.mass:.4f}", listed(each.types, "or")] for each in ruling.masses[:MAX_ROWS]]
        show()
        output.show_table([["Masses", "on one of"], *rows], notes=True)
    show()
    if ruling.conflict is not None:
        show(f"Conflict: {ruling.conflict:.4f}")
    show(f"Decision: {ruling.type or 'none'}. {ruling.reason}")
    show(f"Filing:   {result.type or result.status}. {result.reason}")
