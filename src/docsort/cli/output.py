"""Results on standard output, and progress and messages on standard error. Users' text stays text."""

import csv
import errno
import io
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import typer

from docsort import disk, privacy
from docsort.errors import UsageError, unwritable
from docsort.names import counted, folder_name
from docsort.results import Measurement, Result, Status

CSV_FIELDS = ("path", "status", "type", "best", "confidence", "reason", "pages")

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Where a spreadsheet may start a cell: in many countries it splits at semicolons, whatever the quotes say.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def plain(text: object) -> str:
    """Return text with nothing in it that a terminal would obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(message: str = "") -> None:
    """Print a message on standard error."""
    print(plain(message), file=sys.stderr)


def show(text: str = "") -> None:
    """Print a line of results."""
    print(plain(text))


def show_json(value: object) -> None:
    """Print a value as one line of JSON."""
    print(json.dumps(value, default=str))


def show_table(rows: Sequence[Sequence[object]], indent: str = "", notes: bool = False) -> None:
    """Print rows with their figures aligned to the right. With `notes`, the last column is text."""
    cells = [[plain(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    widths[-1] *= not notes
    for name, *figures in cells:
        show(
            (indent + "  ".join([name.ljust(first), *map(str.rjust, figures, widths, strict=False)])).rstrip()
        )


def show_measurements(measurements: Iterable[Measurement]) -> None:
    """Print a table of the rules' characteristics."""
    rows = [[f"  {each.name}", f"{each.value:.2f}", f"{each.effect} ({each.note})"] for each in measurements]
    show_table([["Characteristics", "value", "effect (what was seen)"], *rows], notes=True)


def save(path: Path, content: bytes, what: str) -> None:
    """Write content that shows scans to a pipe, or to a file that only its owner can read.

    An earlier file is replaced and never written into, so a failure leaves it as it was.
    """
    try:
        target = Path(os.path.realpath(path))
        if path.exists() and not target.is_file():
            path.write_bytes(content)  # A pipe, a device, or a standard output that has no name on disk.
        elif target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        else:
            with disk.draft(target.parent, io.BytesIO(content), privacy.OWNER_ONLY) as draft:
                draft.replace(target)
    except OSError as error:
        raise unwritable(path, error) from error
    say(f"The {what} is in {path}.")


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar, on a terminal only. Call the function with how many are done, and of how many."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def check_format(as_json: bool, as_csv: bool) -> None:
    """Refuse two output formats at once."""
    if as_json and as_csv:
        raise UsageError("Choose --json or --csv, not both.")


def report(
    answers: Iterable[tuple[Result, Path | None]], total: int, as_json: bool, as_csv: bool, filing: bool
) -> None:
    """Print each result as it comes, with its destination when filing, and then a summary."""
    fields = (*CSV_FIELDS, "destination") if filing else CSV_FIELDS
    if as_csv:
        show_row(fields)
    statuses = Counter[Status]()
    with progress("Sorting" if filing else "Classifying") as advance:
        for result, destination in answers:
            record = asdict(result) | ({"destination": destination} if filing else {})
            if as_json:
                show_json(record)
            elif as_csv:
                show_row(record[field] for field in fields)
            else:
                show(describe(result, destination))
            statuses[result.status] += 1
            advance(statuses.total(), total)
    parts = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
    say(f"{counted(statuses.total(), 'file')}: {parts}." if statuses else "No files were found.")
    if statuses[Status.ERROR]:
        raise typer.Exit(1)


def describe(result: Result, destination: Path | None = None) -> str:
    """Return a result as one line."""
    answer = (
        f"{result.type} ({result.confidence:.1%})" if result.type else f"{result.status}. {result.reason}"
    )
    if destination:
        as_expected = result.type and destination.parent.name == folder_name(result.type)
        return f"{result.path} -> {destination}" + ("" if as_expected else f"  {result.reason}")
    return f"{result.path}: {answer}"


def show_row(cells: Iterable[object]) -> None:
    """Print a row of CSV, in which no text passes for a formula."""
    safe = [_FORMULA.sub(r"\1'", plain(cell)) if isinstance(cell, str | Path) else cell for cell in cells]
    csv.writer(sys.stdout, lineterminator="\n").writerow(safe)
