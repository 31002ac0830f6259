"""The command that runs the service."""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from docsort.cli import options
from docsort.cli.output import say
from docsort.errors import UsageError
from docsort.results import Cutting


def serve(
    watch: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A hot folder: what arrives there is sorted and moved.")
    ] = None,
    into: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The sorted folder.  [default: the last one, else docsort-sorted]"),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs DOCSORT_TOKEN.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further name that clients reach it by.")
    ] = None,
    settle: Annotated[
        float,
        typer.Option(min=0, metavar="SECONDS", help="The longest pause that a scanner makes in a file."),
    ] = 15,
    max_upload: Annotated[int, typer.Option(min=1, max=1000, metavar="MB", help="For one file.")] = 100,
    split: Annotated[
        bool, typer.Option("--split", help="Cut the hot folder's files into documents.")
    ] = False,
    drop_blank: options.DropBlank = False,
    separator: options.Separators = None,
    only_separators: options.OnlySeparators = False,
    model: options.Model = options.DEFAULT_MODEL,
    jobs: options.Jobs = None,
) -> None:
    """Run the review page, the HTTP API and a hot folder.

    With DOCSORT_TOKEN set, people sign in with it, and programs send it as a bearer token.
    """
    from docsort.api import Sorter
    from docsort.server import running
    from docsort.server.access import Access
    from docsort.server.app import create_app
    from docsort.service.service import Service

    # Workers open strangers' files, and need not have it.
    token = os.environ.pop("DOCSORT_TOKEN", "").strip()
    if watch and not into:
        raise UsageError("--watch needs --into, the folder that documents are moved to.")
    cutting = Cutting.of(drop_blank, separator or (), only_separators)
    if (split and not watch) or (cutting != Cutting() and not split):
        raise UsageError("Options for cutting apply to a hot folder. Add --watch and --split.")
    if allow_host and not token:
        raise UsageError("Under another name, others could read your documents. Set DOCSORT_TOKEN first.")
    logging.basicConfig(handlers=[_Messages()], format="%(message)s")
    logging.getLogger("docsort").setLevel(logging.INFO)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It quotes bytes of a bad upload.
    with running.listen(host, port, bool(token)) as listener, Sorter(model, jobs=jobs) as sorter:
        service = Service(sorter, into, watch, settle, cutting if split else None)
        app = create_app(service, Access(token, [host, *(allow_host or ())]), max_upload * 10**6)
        if not service.reviews.types():
            say(f"The model in {sorter.folder} knows no types yet. The page helps you to teach it.")
        say(
            f"Watching {watch}, and sorting into {service.into}."
            if watch
            else f"Sorting into {service.into}."
        )
        say(f"Open {running.address_of(listener)} in your browser. Ctrl-C stops docsort.")
        running.run(app, listener)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Print a log record as a message."""
        try:
            say(record.getMessage())
        except OSError:  # A full or closed log stops no filing.
            self.handleError(record)
