"""The command that measures misfiling: audit."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli import options, output
from docsort.cli.output import plain, say, show
from docsort.errors import UsageError
from docsort.names import composed, counted

if TYPE_CHECKING:
    from docsort.api import Sorter
    from docsort.sorter.auditing.audit import Report


def audit(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="What --right or --wrong is about.", readable=False),
    ] = None,
    right: Annotated[bool, typer.Option("--right", help="The files were filed rightly.")] = False,
    wrong: Annotated[bool, typer.Option("--wrong", help="The files are of no known type.")] = False,
    ask: Annotated[bool, typer.Option("--ask", help="Go through what waits, one at a time.")] = False,
    tolerate: Annotated[
        str | None, typer.Option(metavar="RATE", help="Set the tolerated misfiling rate, such as 0.5%.")
    ] = None,
    model: options.Model = options.DEFAULT_MODEL,
    as_json: options.Json = False,
) -> None:
    """Measure the misfiling rate by spot checks.

    `sort` offers a random 3% of what it files. Answer with --right or --wrong, or give the right type
    with `docsort refile`. If the checks show more mistakes than you tolerate, more goes to review.
    """
    if right + wrong != bool(files):
        raise UsageError("To answer, name files with either --right or --wrong.")
    failed = False
    with options.existing_sorter(model) as sorter:
        if tolerate is not None:
            sorter.audit.tolerance = tolerate
        for file in files or ():
            failed |= not _answer(sorter, file, right, None)
        if ask:
            _ask(sorter)
        report = sorter.audit.report()
    if as_json:
        output.show_json(asdict(report))
    else:
        _show_rate(report)
        _show_waiting(report)
    if failed:
        raise typer.Exit(1)


def _answer(sorter: Sorter, file: Path, right: bool, type: str | None) -> bool:
    try:
        if right:
            say(f"{file}: is right, and now an example of {sorter.audit.confirm(file)}.")
        else:
            place = sorter.audit.answer(file, type)
            moved = f", and is now at {place}" if place else ""
            say(f"{file}: counts as {type or 'of no known type'}{moved}.")
    except UsageError as error:
        say(str(error))
        return False
    return True


def _ask(sorter: Sorter) -> None:
    say("Open each file. Answer y (right), n (of no known type), its type, s (skip) or q (quit).")
    types = {*sorter.types(), *sorter.described_types()}
    for each in sorter.audit.waiting():
        while (said := _prompt(f"{each.path}: is it {each.type}?")) not in {"y", "n", "s", "q", *types}:
            say(f"{said} is no known type. To teach a new one, skip it and use `docsort refile`.")
        if said == "q":
            return
        if said != "s":
            _answer(sorter, each.path, said in ("y", each.type), None if said == "n" else said)


def _prompt(question: str) -> str:
    typer.echo(f"{plain(question)} ", nl=False, err=True)
    try:
        return composed(input()).strip() or "s"
    except EOFError:
        return "q"


def _percent(rate: float) -> str:
    return f"{float(f'{rate * 100:.3g}'):g}%"


def _show_rate(report: Report) -> None:
    show(f"Tolerated misfiling rate: {_percent(report.tolerance)}")
    if step := report.tightening:
        show(
            f"Tightened: {step.wrong} of {counted(step.checked, 'check')} showed that rate exceeded, so "
            f"filing now takes a confidence of {step.least_confidence:.2%}. Only later checks count below."
        )
    if report.rate is None:
        show("Measured: nothing yet.")
    else:
        show(
            f"Measured: {report.wrong} of {report.checked} misfiled ({_percent(report.rate)}). "
            f"With 95% confidence, the rate is at most {_percent(report.upper)}."
        )
    if report.verdict == "within":
        show("Verdict: within the tolerated rate.")
    elif report.verdict == "exceeded":
        show("Verdict: exceeded, and the threshold can rise no further. Teach the misfiled types.")
    else:
        more = counted(report.needed, "more clean check")
        show(f"Verdict: too few checks to tell. {more} would show it to be within the tolerated rate.")
        if report.skipped:
            show(f"The bound leaves out {counted(report.skipped, 'skipped offer')}. Check the oldest first.")
        elif report.lower > report.tolerance:
            show("The mistakes stand out, but other offers were not checked, so they may be no fair sample.")


def _show_waiting(report: Report) -> None:
    show()
    if report.waiting:
        show(f"Waiting, and not counted until checked: {counted(len(report.waiting), 'document')}")
        output.show_table([[each.type, each.path] for each in report.waiting], "  ", notes=True)
        say("Answer with `docsort audit --right FILE`, `--wrong FILE` or `--ask`, or `docsort refile`.")
    else:
        show("Nothing waits. `docsort sort` offers about 3% of the documents that it files.")
    if report.missing:
        show(
            f"Not counted: {counted(report.missing, 'offered file')} moved, changed or gone. "
            "If you moved any as misfiled, the measured rate is too low: run `docsort learn` on the "
            "sorted folder, or answer with --wrong."
        )
