"""The command that needs no examples: discover."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli import options, output
from docsort.cli.output import say, show
from docsort.names import counted, listed

if TYPE_CHECKING:
    from docsort.discovery import Discovery, Group

JSON_FIELDS = ("name", "paths", "loner", "folder", "sheet")


def discover(
    paths: options.Paths,
    into: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets a folder for each group, ready for learn.")
    ] = None,
    sheets: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Gets the contact sheets.  [default: _sheets under --into]"),
    ] = None,
    model: options.Model = options.DEFAULT_MODEL,
    ocr: options.Ocr = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Group unlabelled files into proposed types.

    It needs no model, and no count of types. With --into, files are copied, but those that wait in that
    folder's own _unknown or _review move out to their group. Nothing is overwritten.
    """
    from docsort import discovery

    with output.progress("Discovering") as advance:
        found = discovery.discover(
            paths,
            into=into,
            sheets=sheets,
            model=model,
            ocr=ocr,
            jobs=jobs,
            cluster=cluster,
            progress=advance,
        )
    groups = [group for group in found.groups if not group.loner]
    loners = [path for group in found.groups if group.loner for path in group.paths]
    if as_json:
        for group in found.groups:
            output.show_json({field: getattr(group, field) for field in JSON_FIELDS})
    else:
        _show_groups(groups, loners)
    _say_rest(found, groups, len(loners))
    if groups:
        say(_next_step(groups[0]))
    if found.failures:
        raise typer.Exit(1)


def _show_groups(groups: list[Group], loners: list[Path]) -> None:
    if groups:
        rows = [[group.name, len(group.paths), group.paths[0]] for group in groups]
        output.show_table([["Group", "files", "most typical"], *rows], notes=True)
    if groups and loners:
        show()
    if loners:
        show(f"Like no other: {listed(map(str, loners))}")


def _say_rest(found: Discovery, groups: list[Group], alone: int) -> None:
    for path in found.blank:
        say(f"{path}: Every page is blank.")
    for result in found.failures:
        say(f"{result.path}: {result.reason}")
    if found.kept:
        say(f"Filed before, and left there: {listed(map(str, found.kept))}.")
    grouped = sum(len(group.paths) for group in groups)
    parts = [f"{counted(grouped, 'file')} in {counted(len(groups), 'group')}"]
    rest = {"alone": alone, "blank": len(found.blank), "failed": len(found.failures)}
    parts += [f"{count} {state}" for state, count in rest.items() if count]
    say(f"{', '.join(parts)}." if grouped or any(rest.values()) else "No files were found.")


def _next_step(group: Group) -> str:
    if not group.sheet:
        return "To see the groups, add --sheets DIR. To get them as folders to learn from, add --into DIR."
    if not group.folder:
        return f"The contact sheets are in {group.sheet.parent}."
    return (
        f"Check the contact sheets in {group.sheet.parent}, rename or merge folders as you like, "
        f"and run: docsort learn {shlex.quote(str(group.folder.parent))}"
    )
