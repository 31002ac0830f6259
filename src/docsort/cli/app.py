"""The commands. They import the library when they run, so that `--help` is instant."""

from typing import Annotated

import typer

from docsort.cli import (
    archive,
    auditing,
    classifying,
    demo,
    discovering,
    evaluating,
    listing,
    rules,
    serving,
    splitting,
    teaching,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # Its tracebacks can show the text of documents.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    teaching.learn,
    classifying.classify,
    classifying.sort,
    splitting.split,
    archive.find,
    archive.refile,
    archive.undo,
    archive.adopt,
    classifying.explain,
    listing.types,
    teaching.forget,
    teaching.rename,
    teaching.rebuild,
    discovering.discover,
    auditing.audit,
    evaluating.evaluate,
    serving.serve,
):
    app.command()(command)
app.add_typer(rules.app, name="rules")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"docsort {version('docsort')}")
        raise typer.Exit


@app.callback()
def _docsort(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Sort scanned documents by type, from five examples of each. Try `docsort demo` first."""
