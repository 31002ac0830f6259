"""Commands on a sorted folder's archive: find, refile, undo and adopt."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli import options, output
from docsort.cli.output import say, show
from docsort.names import counted

if TYPE_CHECKING:
    from docsort.archive.search import Found

CSV_FIELDS = (
    "id",
    "path",
    "source",
    "status",
    "type",
    "by",
    "confidence",
    "reason",
    "pages",
    "filed",
    "duplicate_of",
)


def find(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD...]", help="In the name, type or text.")
    ] = None,
    into: options.SortedFolder = None,
    type: Annotated[str | None, typer.Option("--type", metavar="NAME", help="Only this type.")] = None,
    status: Annotated[
        str | None,
        typer.Option(
            "--status", metavar="STATUS", help="accepted, review, unknown, blank, error, aside or gone."
        ),
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(metavar="DAY", formats=["%Y-%m-%d"], help="Came in on this day or later."),
    ] = None,
    until: Annotated[
        datetime | None,
        typer.Option(metavar="DAY", formats=["%Y-%m-%d"], help="Came in on this day or earlier."),
    ] = None,
    model: options.Model = options.DEFAULT_MODEL,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """List the documents of a sorted folder, newest first.

    They are listed as they are now, with your moves in a file manager. A day looks like 2027-01-31.
    """
    # The sorter is not imported, since that alone takes longer than a search.
    from docsort.archive.folder import SortedFolder
    from docsort.archive.search import Search
    from docsort.model import ModelFolder

    output.check_format(as_json, as_csv)
    folder, count = SortedFolder.existing(into, ModelFolder(model)), 0
    folder.refresh()
    search = Search(
        folder.archive,
        words or (),
        type,
        status,
        since.date() if since else None,
        until.date() if until else None,
    )
    if as_csv:
        output.show_row(CSV_FIELDS)
    for count, found in enumerate(search, 1):  # noqa: B007
        if as_csv:
            output.show_row(getattr(found, field) for field in CSV_FIELDS)
        else:
            _show(found, as_json)
    say(
        f"{counted(count, 'document')} in {folder.root}."
        if count
        else f"No document in {folder.root} matches."
    )


def refile(
    documents: Annotated[list[str], typer.Argument(metavar="DOCUMENT...", help="An id, or a path.")],
    type: Annotated[str, typer.Option("--type", metavar="NAME", help="The right type.")],
    into: options.SortedFolder = None,
    model: options.Model = options.DEFAULT_MODEL,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Move documents to the right type, and teach it."""
    from docsort import api

    with options.existing_sorter(model, jobs) as sorter:
        done = api.refile(sorter, documents, type, into=into)
    for each in done:
        if each.is_filed:
            _show(each.document, as_json)
        if each.error:
            say(
                f"{each.document.path}: was filed, but not taught. {each.error}"
                if each.is_filed
                else each.error
            )
    if count := sum(each.is_filed for each in done):
        say(f"Filed {counted(count, 'document')} as {type}. `docsort undo` takes that back.")
    if any(each.error for each in done):
        raise typer.Exit(1)


def undo(
    into: options.SortedFolder = None,
    model: options.Model = options.DEFAULT_MODEL,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Take back the last answer, and what was filed on it.

    An answer is a refile, an answer on the review page, or a move in a file manager.
    Repeat it to go further back.
    """
    from docsort import api

    with options.existing_sorter(model, jobs) as sorter:
        changed = api.undo(sorter, into=into)
    for found in changed:
        _show(found, as_json)
    say(f"Took back the last answer, which changes {counted(len(changed), 'document')}.")


def adopt(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Has a subfolder for each type.")],
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Take a folder of type folders as a sorted folder.

    Its documents can then be found and refiled. Nothing is moved, and nothing is taught.
    """
    from docsort import api

    count = api.adopt(api.Sorter(model), folder)
    say(f"Adopted {counted(count, 'document')} in {folder}. Your moves there count from now on.")


def _show(found: Found, as_json: bool) -> None:
    if as_json:
        output.show_json(vars(found))
    else:
        place = found.path or f"{found.source} (its file has left)"
        duplicate = f"  (a duplicate of {found.duplicate_of})" if found.duplicate_of else ""
        day = datetime.fromisoformat(found.filed).astimezone().date()
        show(f"{found.id}  {day}  {found.status:8}  {place}{duplicate}")
