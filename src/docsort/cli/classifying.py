"""Commands that ask the model: classify, sort and explain."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli import options, output
from docsort.cli.output import show
from docsort.errors import UsageError
from docsort.names import counted
from docsort.results import Explanation, LineCheck, LineState, Status

if TYPE_CHECKING:
    from docsort.api import Sorter


def classify(
    paths: options.Paths,
    model: options.Model = options.DEFAULT_MODEL,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Say each file's type, or that it is unsure or new."""
    from docsort.reading.files import find_files

    output.check_format(as_json, as_csv)
    with options.existing_sorter(model, jobs, cluster) as sorter:
        files = list(find_files(paths, [model]))
        answers = ((result, None) for result in sorter.classify_many(files))
        output.report(answers, len(files), as_json, as_csv, filing=False)


def sort(
    paths: options.Paths,
    into: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each type.")],
    move: Annotated[bool, typer.Option("--move", help="Move the files, and do not copy them.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say where each would go.")] = False,
    model: options.Model = options.DEFAULT_MODEL,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Copy each file into its type's folder.

    The rest go to _review, _unknown, _blank or _failed. Nothing is overwritten, and running it again
    makes no duplicates. Move files to the right folders, and `docsort learn DIR` learns from that.
    """
    from docsort.pipeline.ingest import Ingest, files_to_ingest

    output.check_format(as_json, as_csv)
    with options.existing_sorter(model, jobs, cluster) as sorter:
        folder = sorter.sorted_folder(into, dry_run)
        files = files_to_ingest(folder, paths, _say_link if move else None)
        if dry_run:
            output.say("This is a dry run: nothing is copied or moved.")
        answers = (
            (each.result, each.destination)
            for _, [each] in Ingest(sorter, sorter.cutter, folder, move).run(files)
        )
        try:
            output.report(answers, len(files), as_json, as_csv, filing=True)
        except typer.Exit:
            _say_waiting(sorter)
            raise
        _say_waiting(sorter)


def _say_link(link: Path) -> None:
    output.say(f"Passed over {link}: it is a link to a folder. To move that folder's files, name it.")


def _say_waiting(sorter: Sorter) -> None:
    if count := sorter.audit.log.count_waiting():
        output.say(f"Waiting for a spot check: {counted(count, 'filed document')}. See `docsort audit`.")


def explain(
    file: Annotated[Path, typer.Argument(metavar="FILE", readable=False, dir_okay=False)],
    image: Annotated[
        Path | None,
        typer.Option(metavar="OUT.png", help="Draw the lines read, fixed lines and telling words."),
    ] = None,
    model: options.Model = options.DEFAULT_MODEL,
    as_json: options.Json = False,
) -> None:
    """Show why a file gets its answer."""
    if image and image.exists() and file.exists() and image.samefile(file):
        raise UsageError(f"{image}: is the document itself. Give the picture another name.")
    with options.existing_sorter(model) as sorter:
        found = sorter.explain(file, picture=image is not None)
    if as_json:
        grounds = {key: value for key, value in asdict(found).items() if key not in ("result", "picture")}
        output.show_json(asdict(found.result) | grounds)
    else:
        _show_explanation(found)
    if image and found.picture:
        output.save(image, found.picture, "picture")
    if found.result.status is Status.ERROR:
        raise typer.Exit(1)


def _described(check: LineCheck) -> str:
    if check.state is LineState.REPLACED:
        return f'"{check.expected}" by "{check.seen}"'
    is_on_the_page = check.state in (LineState.FOUND, LineState.ADDED)
    return f'"{check.seen if is_on_the_page else check.expected}"'


def _show_explanation(found: Explanation) -> None:
    result = found.result
    show(output.describe(result) + (f". {result.reason}" if result.type else ""))
    if not found.evidence:
        return
    weights = {(each.source, each.type): f"{each.weight:+.1f}" for each in found.evidence}
    sources = list(dict.fromkeys(each.source for each in found.evidence))
    rows = [["Evidence for (+) and against (-)", *sources, "belief", "plausibility"]]
    for each in result.candidates:
        own = [weights.get((source, each.type), "") for source in sources]
        rows.append([f"  {each.type}", *own, f"{each.belief:.3f}", f"{each.plausibility:.3f}"])
    if any(type is None for _, type in weights):
        rows.append(["  (a new type)", *(weights.get((source, None), "") for source in sources), "", ""])
    show()
    output.show_table(rows)
    if found.rules:
        show()
        output.show_measurements(found.rules)
    if found.fixed_lines:
        show()
        show("Fixed lines of the likeliest learned type" if found.rules else f"Fixed lines of {result.best}")
    for check in found.fixed_lines:
        show(f"  {check.state + ':':<12}{_described(check)}")
    if found.lines:
        show()
        show(
            "Telling words of the likeliest learned type"
            if found.rules
            else f"Telling words of {result.best}"
        )
        show(f"  found:   {' '.join(found.found) or '(none)'}")
        show(f"  missing: {' '.join(found.missing) or '(none)'}")
    if found.nearest:
        show()
        show("Nearest examples")
        output.show_table(
            [[f"{each.type}: {each.name}", f"{each.likeness:.2f}"] for each in found.nearest], "  "
        )
    if found.lines:
        show()
        show("Lines read")
    for line in found.lines:
        show(f"  page {line.page}: {line.text}")
