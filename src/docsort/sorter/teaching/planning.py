"""Which files in a folder are examples: all of a plain one, and what a person placed in a sorted one."""

from contextlib import closing, suppress
from pathlib import Path

from docsort.errors import RuleError
from docsort.model import ModelFolder
from docsort.model.filings import SHEETS, Record, looks_sorted
from docsort.model.memory import recall
from docsort.names import composed, counted, listed
from docsort.reading.files import find_files, type_folders
from docsort.sorter.jobs import identity
from docsort.sorter.rule_loader import RuleLoader
from docsort.sorter.teaching.decisions import Decisions
from docsort.sorter.teaching.plans import Plan


def make_plan(folder: Path, store: ModelFolder) -> Plan:
    with closing(Record(folder)) as record:
        if record.exists:
            record.check()
            return Decisions(record, store).plan()
    found, plan = type_folders(folder, [store.folder]), Plan()
    if left := len(list(find_files([folder], [store.folder, folder / SHEETS]))) - sum(
        map(len, found.values())
    ):
        plan.notes.append(f"Passed over {counted(left, 'file')} in no type's folder.")
    held = _maybe_filed(found, store) if looks_sorted(folder) else set()
    plan.examples = [(type, path) for type, own in found.items() if type not in held for path in own]
    if held:
        plan.notes.append(
            f"Passed over {listed(held)}: {folder} has sort's underscore folders but no record of its "
            "filings, so yours cannot be told from docsort's. Run `docsort sort` into it once, and your "
            "moves count from then on. If you filed them all yourself, move the underscore folders away."
        )
    return plan


def _maybe_filed(found: dict[str, list[Path]], store: ModelFolder) -> set[str]:
    """The types whose folders an earlier release may have filled. One of mostly examples is a person's."""
    taught, rules = {example.id: example.type for example in store.examples()}, RuleLoader(store.rules)
    with suppress(RuleError):  # Learning needs no rules.
        rules.refresh()
    known = {*taught.values(), *rules.types, *recall(store.folder, "").renamed}
    return {
        type
        for type, own in found.items()
        if composed(type) in known and 2 * sum(identity(path) in taught for path in own) < len(own)
    }
