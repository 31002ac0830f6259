"""Which files in a folder are examples: all of a plain one, and what a person placed in a sorted one."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from docsort.errors import DocumentError
from docsort.names import composed, counted, folder_name, listed
from docsort.reading.files import find_files, subfolders, type_folders
from docsort.results import Status
from docsort.sorter.decisions import Decisions
from docsort.sorter.jobs import content_id
from docsort.sorter.plans import Plan
from docsort.sorter.sources import as_input
from docsort.store import Store
from docsort.store.filings import SHEETS, TRAYS, Record


def make_plan(folder: Path, store: Store) -> Plan:
    with closing(Record(folder)) as record:
        if record.exists:
            record.check()
            return Decisions(record, store).plan()
    found, plan = type_folders(folder, [store.folder]), Plan()
    if left := len(list(find_files([folder], [store.folder]))) - sum(map(len, found.values())):
        plan.notes.append(f"Passed over {counted(left, 'file')} in no type's folder.")
    taught = {example.id: example.type for example in store.examples()}
    doubtful = _maybe_filed(folder, set(found), set(taught.values()))
    plan.examples = [(type, path) for type, own in found.items() if type not in doubtful for path in own]
    if held := {type for type in doubtful if not all(_taught(found[type], type, taught))}:
        plan.notes.append(
            f"Passed over {listed(held)}: {folder} has sort's underscore folders but no record of its "
            "filings, so yours cannot be told from docsort's. Run `docsort sort` into it once, and your "
            "moves count from then on. `docsort learn --type` learns whatever it is given."
        )
    return plan


def _maybe_filed(folder: Path, types: set[str], known: set[str]) -> set[str]:
    """The types whose folders an earlier release may have filled. `discover` leaves trays too."""
    names = {path.name for path in subfolders(folder)}
    if names.isdisjoint(TRAYS.values()):
        return set()
    old = {type for type in types if composed(type) in known}
    if SHEETS in names:
        return {type for type in old if not (folder / SHEETS / f"{folder_name(type)}.jpg").exists()}
    return types if old or TRAYS[Status.REVIEW] in names else set()


def _taught(paths: list[Path], type: str, taught: dict[str, str]) -> Iterator[bool]:
    for path in paths:
        with suppress(DocumentError):
            yield taught.get(content_id(as_input(path))) == composed(type)
