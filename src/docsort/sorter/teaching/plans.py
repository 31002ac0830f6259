"""What learning a folder comes to, and doing it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from docsort.errors import ModelError
from docsort.model import Change, Example, ModelFolder
from docsort.model.audit_log import AuditLog
from docsort.model.memory import Sighting, remember
from docsort.sorter.teaching.learning import Learned, Learner


@dataclass
class Plan:
    examples: list[tuple[str, Path]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # On what is passed over, and why.
    withdrawn: list[tuple[Example, str]] = field(default_factory=list)  # Each with its path in a tray.
    disowned: list[str] = field(default_factory=list)  # The ids of offers that were moved to _unknown.
    tree: str = ""
    sightings: dict[str, Sighting] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)  # Of the examples that have a sighting, by path.


def carry_out(plans: Sequence[Plan], store: ModelFolder, learn: Learner) -> Iterator[Learned]:
    for plan in plans:
        if plan.withdrawn:
            store.forget([example.id for example, _ in plan.withdrawn], lasting=False)
        for id in plan.disowned:
            AuditLog(store.folder).disown(id)
        yield from (Learned(path, example.type, Change.REMOVED) for example, path in plan.withdrawn)
        with suppress(ModelError):  # With nothing to learn, a read-only model is no fault.
            unmoved = plan.sightings.keys() - plan.ids.values()
            remember(store.folder, plan.tree, {id: plan.sightings[id] for id in unmoved})
    sighted = {path: (plan, id) for plan in plans for path, id in plan.ids.items()}
    for learned in learn(example for plan in plans for example in plan.examples):
        # Only now, so that what failed or was interrupted is tried again.
        if not learned.error and learned.path in sighted:
            plan, id = sighted[learned.path]
            remember(store.folder, plan.tree, {id: plan.sightings[id]})
        yield learned
