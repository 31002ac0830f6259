"""The command that cuts batches into their documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from docsort.cli import options, output
from docsort.names import counted
from docsort.results import Batch, Cutting, Status


def split(
    paths: options.Paths,
    into: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each document there, filed as by sort.")
    ] = None,
    drop_blank: options.DropBlank = False,
    separator: options.Separators = None,
    only_separators: options.OnlySeparators = False,
    model: options.Model = options.DEFAULT_MODEL,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Cut a scanned batch into its documents.

    It cuts by content, and at PATCHT separator sheets. The batch itself stays as it is.
    """
    from docsort.api import Sorter
    from docsort.pipeline.ingest import Ingest, as_batch, files_to_ingest
    from docsort.reading.files import find_files
    from docsort.reading.sources import as_input

    cutting, failures = Cutting.of(drop_blank, separator or (), only_separators), 0
    needs_no_model = only_separators and model == options.DEFAULT_MODEL
    sorter = Sorter(model, jobs=jobs) if needs_no_model else options.existing_sorter(model, jobs)
    with sorter, output.progress("Reading pages") as advance:
        if into:
            files = files_to_ingest(folder := sorter.sorted_folder(into), paths)
            batches = (
                as_batch(*each)
                for each in Ingest(sorter, sorter.cutter, folder, False, cutting).run(files, advance)
            )
        else:
            files = list(find_files(paths, [model]))
            batches = (sorter.cutter.cut(as_input(file), cutting, advance) for file in files)
        for batch in batches:
            for line in _records(batch, filing=bool(into)) if as_json else _lines(batch):
                output.show_json(line) if as_json else output.show(str(line))
            output.say(_summary(batch))
            failures += any(part.status is Status.ERROR for part in batch.documents)
    if not files:
        output.say("No files were found.")
    if failures:
        raise typer.Exit(1)


def _records(batch: Batch, filing: bool) -> Iterator[object]:
    """Yield a record for each document, with the dropped pages up to the next one."""
    dropped = [*map(asdict, batch.dropped)]
    for index, part in enumerate(batch.documents, 1):
        following = batch.documents[index : index + 1]
        own = [each for each in dropped if not following or each["page"] < following[0].page_numbers[0]]
        del dropped[: len(own)]
        yield {key: value for key, value in asdict(part).items() if filing or key != "destination"} | {
            "dropped": own
        }


def _lines(batch: Batch) -> Iterator[object]:
    for part in batch.documents:
        label = f"{part.path}, {_pages(part.page_numbers)}" if part.page_numbers else part.path
        yield output.describe(replace(part, path=label), Path(part.destination) if part.destination else None)


def _summary(batch: Batch) -> str:
    statuses = Counter(part.status for part in batch.documents)
    kinds = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
    sentences = [f"{batch.path}: {counted(len(batch.documents), 'document')}{kinds and f': {kinds}'}."]
    for kind, label in (("separator", "Separator sheets"), ("blank", "Dropped as blank")):
        if numbers := [each.page for each in batch.dropped if each.kind == kind]:
            sentences.append(f"{label}: {_pages(numbers)}.")
    if any(part.doubts and part.destination for part in batch.documents):
        sentences.append("Check the doubtful cuts with `docsort serve`.")
    return " ".join(sentences)


def _pages(numbers: Sequence[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda k: k[1] - k[0]))
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page{'s' * (len(numbers) > 1)} {listed}"
