"""Telling a person's decisions in a sorted tree from docsort's own filings.

A decision is learned once, when it is first seen. So what was done to the model since then stands.
"""

from collections import defaultdict
from pathlib import Path

from docsort.model import ModelFolder
from docsort.model.audit_log import AuditLog
from docsort.model.filings import TRAYS, Record
from docsort.model.memory import Sighting, recall
from docsort.names import composed, counted, folder_name, listed, type_of_folder
from docsort.reading.files import subfolders
from docsort.results import Status
from docsort.sorter.teaching.plans import Plan
from docsort.sorter.teaching.survey import Found, is_tray, survey, wholesale

_TEACH = " `docsort learn --type` learns whatever it is given."
_WHOLE = "a whole folder that is renamed or merged says nothing on each file." + _TEACH
_WHOLE_UNRENAMED = _WHOLE + " To change the type's name, use `docsort rename`."
_EDITED = "docsort filed other content under the same name, so this looks like an edit." + _TEACH
_OLDER = "nobody knows who filed what is older than the record of filings." + _TEACH
_FORGOTTEN = "what the model was told to forget stays forgotten." + _TEACH
_TWICE = "the same file was put in several types' folders. Keep it in one."
_STILL_TAUGHT = "an example that no move has taught stays one in a tray. `docsort forget` removes it."


class Decisions:
    def __init__(self, record: Record, store: ModelFolder) -> None:
        self._record, self._model, self._plan = record, store.folder, Plan(tree=record.token)
        self._memory = recall(store.folder, self._plan.tree)
        self._examples = {example.id: example for example in store.examples()}
        self._types = {folder_name(example.type): example.type for example in self._examples.values()}
        self._offered = {offer.id for offer in AuditLog(store.folder).offers()}
        self._whole: set[tuple[int, str, str]] = set()
        self._passed = defaultdict[str, list[str]](list)

    def plan(self) -> Plan:
        plan, inboxes = self._plan, self._record.inboxes() - self._types.keys()
        folders = {
            path: composed(path.name)
            for path in subfolders(self._record.tree)
            if (path.name in TRAYS.values() or not is_tray(path.name))
            and path.resolve() != self._model.resolve()
        }
        present = set(folders.values())
        if skipped := inboxes & present:
            plan.notes.append(f"Passed over {listed(skipped)}: `sort` took its input from there.{_TEACH}")
        wanted = [path for path, name in folders.items() if name not in inboxes]
        found, unreadable = survey(self._record, wanted, self._model)
        self._whole = wholesale(found, self._memory.sightings, present, self._types, self._record.types())
        for id, one in found.items():
            self._decide(id, one)
        plan.examples += [(self._type(folder), path) for folder, path in unreadable]  # To name the cause.
        for why, paths in self._passed.items():
            which = f"{counted(len(paths), 'file')}, such as {paths[0]}" if paths[1:] else paths[0]
            plan.notes.append(f"Passed over {which}: {why}")
        return plan

    def _decide(self, id: str, one: Found) -> None:
        seen, example = self._memory.sightings.get(id, {}), self._examples.get(id)
        # For an example, a folder that it had left counts again when it comes back.
        old = dict.fromkeys(one.homes, True) | {name: True for name in seen if seen[name]}
        old |= seen if example else {}
        arrived = [name for name in one.places if not old.get(name)]
        typed = [name for name in one.places if not is_tray(name)]
        chosen = [name for name in arrived if name in typed and self._counts(id, one, name)]
        sighting = dict.fromkeys(one.homes, False) | dict.fromkeys(one.places, True)
        if len({self._type(name) for name in chosen}) > 1:
            self._passed[_TWICE] += [one.places[name] for name in chosen]
        elif chosen:
            path = one.places[chosen[0]]
            self._plan.examples.append((self._type(chosen[0]), Path(path)))
            self._plan.ids[path], self._plan.sightings[id] = id, sighting
        elif arrived and not typed:
            self._set_aside(id, one, arrived[0], sighting)
        elif seen and sighting != seen and all(map(is_tray, arrived)):
            self._plan.sightings[id] = sighting
        elif not (seen or example) and any(each.older and each.folder in typed for each in one.filings):
            self._passed[_OLDER].append(one.places[typed[0]])

    def _counts(self, id: str, one: Found, folder: str) -> bool:
        why, example = self._doubt(id, one, folder), self._examples.get(id)
        if why and not (example and example.type == self._type(folder)):
            self._passed[why].append(one.places[folder])
        return not why

    def _doubt(self, id: str, one: Found, folder: str) -> str | None:
        """Why the file's arrival in this folder is no decision, if it is none."""
        seen, example = self._memory.sightings.get(id), self._examples.get(id)
        merged = {old for _, old, new in self._whole if new == folder}
        before = {name for name in seen if seen[name]} if seen else one.homes
        if any(self._memory.forgot(id, self._type(name)) for name in (folder, *merged)):
            return _FORGOTTEN
        if any(self._type(name) == self._type(folder) for name in before if not is_tray(name)):
            return _WHOLE
        if not seen and any((each.batch, each.folder, folder) in self._whole for each in one.filings):
            return _WHOLE_UNRENAMED
        # The person's own examples went along with the folder.
        lay_in = before if seen else {folder_name(example.type)} - before if example else set()
        if not merged.isdisjoint(lay_in - one.places.keys()):
            return _WHOLE_UNRENAMED
        if not (seen or one.filings):
            namesakes = self._record.named(Path(one.places[folder]).name)
            if any(each.folder in (folder, *merged) for each in namesakes):
                return _EDITED
        return None

    def _set_aside(self, id: str, one: Found, tray: str, sighting: Sighting) -> None:
        """A move to a tray takes back an earlier move. To the audit, _unknown means "of no known type"."""
        path, example = one.places[tray], self._examples.get(id)
        if disowned := tray == TRAYS[Status.UNKNOWN] and id in self._offered:
            self._plan.disowned.append(id)
            self._plan.sightings[id] = sighting
            self._plan.notes.append(f"{path}: counts as misfiled in the audit.")
        if example and (disowned or id in self._memory.sightings):
            self._plan.withdrawn.append((example, path))
        elif example and not all(map(is_tray, one.homes)):
            self._passed[_STILL_TAUGHT].append(path)

    def _type(self, folder: str) -> str:
        """A renamed type's old folder stands for the new name."""
        name = type_of_folder(folder)
        return self._types.get(folder) or self._memory.renamed.get(name, name)
