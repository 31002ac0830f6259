"""The demo command."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from docsort.cli import options, teaching
from docsort.cli.output import say, show
from docsort.errors import unwritable


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("docsort-demo"),
    jobs: options.Jobs = None,
) -> None:
    """Draw sample scans, learn from some and sort the rest."""
    from docsort.api import sort_files
    from docsort.demo import UNTAUGHT, write_demo

    model, inbox, into = folder / "model", folder / "inbox", folder / "sorted"
    say(f"Drawing sample scans in {folder}.")
    try:
        truth = write_demo(folder)
    except OSError as error:
        raise unwritable(folder, error) from error
    say("Learning five examples of each type.")
    teaching.learn([folder / "examples"], model=model, jobs=jobs)
    say(f"Sorting {inbox} into {into}.")
    with options.existing_sorter(model, jobs) as sorter:
        filed = sort_files(sorter, truth, into)
    places = Counter(
        (each.destination.parent.name if each.destination else "(not filed)", kind)
        for each, kind in zip(filed, truth.values(), strict=True)
    )
    show()
    width = max(len(place) for place, _ in places)
    for (place, kind), count in sorted(places.items()):
        note = " (never taught)" if kind == UNTAUGHT else ""
        show(f"  {place + '/':{width + 1}}  {count} drawn as {kind}{note}")
    sample = shlex.join(["docsort", "explain", str(next(iter(truth))), "--model", str(model)])
    for line in (
        "",
        "To see why a scan went where it did:",
        f"  {sample} --image why.png",
        "To sort your own, put five scans of each type in examples/TYPE/, and run:",
        "  docsort learn examples/",
        "  docsort sort inbox/ --into sorted/",
        "Then move what is left in _review or _unknown to the right folders, and run:",
        "  docsort learn sorted/",
    ):
        show(line)
