"""Grouping a pile of unlabelled files into proposed types."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from docsort.archive.documents import SHEETS
from docsort.archive.folder import SortedFolder
from docsort.discovery.folders import Output, check_places, entries
from docsort.discovery.found import Discovery, Group, Member
from docsort.discovery.sheets import is_sheet, write_sheets
from docsort.errors import BlankError, DocumentError, UsageError
from docsort.methods.grouping import FirstPages, propose
from docsort.model import ModelFolder
from docsort.names import type_of_folder
from docsort.ocr import engine
from docsort.reading.files import find_files
from docsort.reading.sources import as_input
from docsort.results import Progress, StrPath
from docsort.sorter import jobs as work
from docsort.sorter.classifier import Classifier
from docsort.workers.pool import Pool

__all__ = ["Discovery", "Group", "Member", "discover"]

MAX_FILES = 30_000  # Every pair is compared, which takes 3.6 GB for so many.


def discover(
    paths: StrPath | Iterable[StrPath],
    *,
    into: StrPath | None = None,
    sheets: StrPath | None = None,
    model: StrPath | None = None,
    ocr: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Discovery:
    """Group files into proposed types.

    Nothing is written, unless `into` names a place for the groups' folders or `sheets` for their pictures.
    `model`, if there is one, supplies the OCR engine and the names to avoid. It is not changed.
    """
    into, sheets, model = (None if place is None else Path(place) for place in (into, sheets, model))
    gallery = sheets or (into / SHEETS if into else None)
    check_places(into, gallery, model)
    types, usual_ocr = _known(model)
    ocr, there = engine.canonical(ocr or usual_ocr), entries(into) if into else []
    files = _files(paths, [*filter(None, [model, into, gallery]), *filter(Path.is_dir, there)])
    output = Output(into, types, files) if into else None
    taken = [*types, *(type_of_folder(entry.name) for entry in there)]
    with closing(Pool(jobs, cluster)) as pool:
        found = _grouped(pool, ocr, files, taken, progress)
        if output:
            found = replace(found, groups=output.with_earlier_names(found.groups))
        if gallery:  # Before filing, which may move a file out of a tray.
            found = replace(found, groups=write_sheets(pool, ocr, found.groups, gallery, progress))
    if not output:
        return found
    with SortedFolder(output.folder, ModelFolder(model or os.devnull)).proposing():
        return output.file(found)


def _known(model: StrPath | None) -> tuple[list[str], str]:
    """Return a model's types and its OCR engine."""
    if model is None:
        return [], engine.DEFAULT
    with Classifier(model) as sorter:
        types = [*sorter.types(), *sorter.described_types()]
    return types, ModelFolder(model).settings().get("ocr", engine.DEFAULT)


def _files(paths: StrPath | Iterable[StrPath], skip: list[Path]) -> list[Path]:
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = [file for file in find_files(map(Path, named), skip) if not is_sheet(file)]
    if len(files) > MAX_FILES:
        raise UsageError(
            f"{len(files):,} files are too many to compare at once. Discover and learn the types of up to "
            f"{MAX_FILES:,}, sort them all, and then discover what is left in _unknown."
        )
    return files


def _grouped(pool: Pool, ocr: str, files: list[Path], taken: list[str], progress: Progress) -> Discovery:
    read, features, blank, failures = [], [], [], []
    answers = work.extract_all(pool, work.ReadSettings(FirstPages(), ocr), map(as_input, files))
    for done, (file, answer) in enumerate(zip(files, answers, strict=True), start=1):
        if not isinstance(answer, DocumentError):
            read.append(file)
            features.append(answer.features)
        elif isinstance(answer, BlankError):
            blank.append(file)
        else:
            failures.append(replace(work.failure(answer), path=str(file)))
        progress(done, len(files))
    groups = []
    for each in propose(features, taken):
        copies = (tuple(sorted(read[place] for place in places)) for places in each.documents)
        groups.append(Group(each.name, tuple(map(Member, copies, each.likeness, strict=True))))
    groups.sort(key=lambda group: -len(group.paths))
    return Discovery(tuple(groups), tuple(blank), tuple(failures))
