"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from docsort.api import Sorter

DEFAULT_MODEL = Path("docsort-model")
METHOD_NAMES = "default, bow, bovw, borda, stacked, a2ing-bsm, a2ing-text or a2ing"


def _without_logs(address: str | None) -> str | None:
    """Turn logging off with a cluster, since Dask logs tracebacks for what docsort says in a sentence."""
    if address is not None:
        import logging

        logging.disable()
    return address


# Typer would refuse the whole batch over one unreadable path.
Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Files, or folders to search.", readable=False)
]
Model = Annotated[
    Path, typer.Option("--model", envvar="DOCSORT_MODEL", metavar="DIR", help="The model folder.")
]
SortedFolder = Annotated[
    Path | None,
    typer.Option("--into", metavar="DIR", help="The sorted folder.  [default: the model's last one]"),
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", min=1, metavar="N", help="Workers.  [default: all cores]")
]
Cluster = Annotated[
    str | None,
    typer.Option(
        "--cluster", metavar="ADDRESS", callback=_without_logs, help="Read on this Dask scheduler's workers."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Method = Annotated[str | None, typer.Option("--method", metavar="NAME", help=f"{METHOD_NAMES}.")]
Ocr = Annotated[
    str | None,
    typer.Option(
        "--ocr",
        metavar="ENGINE",
        help="ppocr (the default), ppocr:FOLDER, tesseract:deu+eng, or an installed one.",
    ),
]
DropBlank = Annotated[bool, typer.Option("--drop-blank", help="Leave blank pages out of the documents.")]
Separators = Annotated[
    list[str] | None,
    typer.Option("--separator", metavar="VALUE", help="A separator sheet's barcode, beside PATCHT."),
]
OnlySeparators = Annotated[
    bool, typer.Option("--only-separators", help="Cut at separator sheets, and nowhere else.")
]


def existing_sorter(model: Path, jobs: int | None = None, cluster: str | None = None) -> Sorter:
    """Return a sorter for a model that exists, so that a mistyped folder does not pass for an empty one."""
    from docsort.api import Sorter
    from docsort.model import ModelFolder

    ModelFolder(model).require()
    return Sorter(model, jobs=jobs, cluster=cluster)
