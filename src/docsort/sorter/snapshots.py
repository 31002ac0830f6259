"""The model as it is on disk now, whoever changed it last. After a change, only what is new is read."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

from docsort import disk
from docsort.errors import DocsortError, DocumentError, ModelError, RuleError
from docsort.methods import Method, TrainingExample
from docsort.model import Example, ModelFolder
from docsort.model.audit_log import AuditLog
from docsort.reading.sources import as_input
from docsort.results import Advice, Concern
from docsort.sorter import jobs as work
from docsort.sorter.auditing.tightening import replay
from docsort.sorter.rule_loader import RuleLoader
from docsort.workers.pool import Pool


class Snapshots:
    """Fits the model to its examples, again after each change. Thread-safe."""

    def __init__(
        self, store: ModelFolder, pool: Pool, recipe: Callable[[], work.ReadSettings[Method]]
    ) -> None:
        self._store, self._pool, self._recipe = store, pool, recipe
        self._ledger, self._audited = AuditLog(store.folder), ("", 0.0)
        self._rules = RuleLoader(store.rules)
        self._latest: tuple[str, object, work.Snapshot] | None = None
        self._features: dict[str, dict[str, bytes]] = {}  # By extractor, and then by id.
        self._refusals: dict[tuple[str, str], DocumentError] = {}  # By extractor and id.
        self._lock = threading.Lock()

    def described_types(self) -> list[str]:
        """Return the types that the rules describe."""
        with self._lock:
            self._rules.refresh()
            return self._rules.types

    def features(self, id: str, extractor: str) -> bytes | None:
        """Return the features of an example of the latest snapshot."""
        return self._features.get(extractor, {}).get(id)

    def unreadable(self) -> list[Advice]:
        """Return a note on each example that the model leaves out, since its file is now refused."""
        extractor = self.current(0).extractor
        return [
            Advice(Concern.UNREADABLE, each.type, f"{each.name} of {each.type} {error}", example=each.id)
            for each in self._store.examples()
            if (error := self._refusals.get((extractor, each.id)))
        ]

    def after(self, snapshot: work.Snapshot) -> work.Snapshot:
        """Return the latest snapshot that can be made, so that a half-edited rule file ends no batch."""
        with suppress(DocsortError):
            return self.current(0, RuleError)
        return snapshot

    def current(self, workers: int, *passing: type[DocsortError]) -> work.Snapshot:
        """Return the snapshot, the same object until something changes. So many workers start meanwhile."""
        with self._lock:
            with suppress(*passing):
                self._rules.refresh()
            if self._latest is None or self._latest[:2] != (self._store.revision(), self._rules.edition):
                recipe = self._recipe()
                work.warm(self._pool, recipe.ocr, workers)
                extractor = recipe.extractor
                revision, rows = self._store.snapshot(extractor, self._features.get(extractor, {}))
                examples = [example for example, _ in rows]
                rule_evaluator = self._rules.rule_evaluator(examples, recipe.ocr)
                fresh = self._read_again(recipe, [example for example, data in rows if data is None])
                features = {example.id: data for example, data in rows if data} | fresh
                readable = [each for each in examples if each.id in features]
                model = recipe.method.fit(
                    [TrainingExample(each.type, each.name, features[each.id], each.id) for each in readable]
                )
                taught = {example.id: example.type for example in examples}
                self._features = {extractor: features}
                least, edition = self._least_confidence(), os.urandom(8).hex()
                snapshot = work.Snapshot(
                    recipe.ocr, model, taught, rule_evaluator, least, edition, extractor, revision
                )
                self._latest = revision, self._rules.edition, snapshot
            return self._latest[2]

    def _least_confidence(self) -> float:
        """Return the audit's threshold. The log is read again only after it has changed."""
        if (edition := self._ledger.edition()) != self._audited[0]:
            self._audited = edition, replay(self._ledger.offers(), self._ledger.tolerance()).least_confidence
        return self._audited[1]

    def _read_again(self, recipe: work.ReadSettings[Method], examples: list[Example]) -> dict[str, bytes]:
        """Return the features of these examples, made from their kept files.

        Features are only a cache, so another release or engine makes its own. It may refuse a file that an
        earlier one read, such as a damaged scan. That example is left out, and stays in the folder.
        """
        fresh = {}
        examples = [each for each in examples if (recipe.extractor, each.id) not in self._refusals]
        answers = work.extract_all(self._pool, recipe, [as_input(example.path) for example in examples])
        for example, answer in zip(examples, answers, strict=True):
            if isinstance(answer, DocumentError):
                if disk.content_hash(example.path) != example.id:
                    raise ModelError(
                        f"{self._store.folder}: the example {example.name!r} of {example.type!r} {answer} "
                        f"Or remove it with `docsort forget {example.id[:12]}`."
                    )
                self._refusals[recipe.extractor, example.id] = answer
                continue
            fresh[example.id] = answer.features
            with suppress(ModelError):  # A read-only model still classifies.
                self._store.cache(example.id, recipe.extractor, answer.features)
        return fresh
