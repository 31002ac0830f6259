"""What lies where in a sorted tree, set against the record of what docsort put there."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from docsort.errors import DocumentError
from docsort.model.filings import Filing, Record
from docsort.model.memory import Sighting
from docsort.names import composed
from docsort.reading.files import find_files
from docsort.reading.sources import as_input
from docsort.sorter.jobs import content_id

# A folder counts as merged if at least so many filings went one way, and at most one in so many stayed.
# Fewer are what a person can look through and find all misfiled, as when one new issuer passed for another.
_WHOLE_FROM, _STRAGGLER_IN = 20, 10


@dataclass(slots=True)
class Found:
    """One content: a path for each folder that holds it, and docsort's filings of it."""

    filings: list[Filing]
    places: dict[str, str] = field(default_factory=dict)

    @property
    def homes(self) -> set[str]:
        return {each.folder for each in self.filings}


def is_tray(folder: str) -> bool:
    return folder.startswith("_")


def survey(
    record: Record, folders: Iterable[Path], model: Path
) -> tuple[dict[str, Found], list[tuple[str, Path]]]:
    """Each content by its id, and the files that may be a person's but cannot be read.

    The record is asked after a file is seen, so it has whatever a running sort has filed by then.
    """
    found: dict[str, Found] = {}
    unreadable = []
    for folder in folders:
        name = composed(folder.name)
        for path in find_files([folder], [model]):
            try:
                id = _identify(record, name, path)
            except FileNotFoundError:
                continue
            except OSError, DocumentError:
                if not is_tray(name) and all(each.folder != name for each in record.named(path.name)):
                    unreadable.append((name, path))
                continue
            if id not in found or name not in found[id].homes:
                found[id] = Found(record.of(id), found[id].places if id in found else {})
            found[id].places.setdefault(name, str(path))
    return found, unreadable


def _identify(record: Record, folder: str, path: Path) -> str:
    alike = record.like(path.name, path.stat())
    if len({each.id for each in alike}) == 1 and alike[0].id and any(each.folder == folder for each in alike):
        return alike[0].id
    return content_id(as_input(path))


def wholesale(
    found: Mapping[str, Found],
    seen: Mapping[str, Sighting],
    present: set[str],
    known: Container[str],
    since: Mapping[str, int],
) -> set[tuple[int, str, str]]:
    """Each batch of filings that went as a whole, with its folder and the one that took it in.

    `known` are the folders of the model's types, and `since` those of the record's.
    """
    stayed, went, copied = Counter[int](), defaultdict[int, Counter[str]](Counter), Counter[tuple[int, str]]()
    batches: dict[int, Filing] = {}
    for id, one in found.items():
        away = [name for name in one.places.keys() - one.homes if not is_tray(name) and id not in seen]
        for batch, filing in {each.batch: each for each in one.filings if not is_tray(each.folder)}.items():
            batches[batch], at_home = filing, filing.folder in one.places
            stayed[batch] += at_home
            for name in away:
                went[batch][name] += 1
                copied[batch, name] += at_home
    moves = set()
    for batch, counts in went.items():
        filing = batches[batch]
        gone = filing.fate == "gone" or filing.folder not in present
        # A renamed folder has a new name, however many of its files were corrected since.
        new = {name: count for name, count in counts.items() if name not in known} if gone else {}
        rank = {name: (count, name in new) for name, count in counts.items()}
        for name, count in counts.items():
            chief = rank[name] == max(rank.values()) or new.get(name) == max(new.values(), default=0)
            left = 0 if filing.fate else stayed[batch] - copied[batch, name]
            renamed = gone and since.get(name, batch) >= batch  # Else, it was another type all along.
            if chief and (renamed or count >= max(_WHOLE_FROM, left * _STRAGGLER_IN)):
                moves.add((batch, filing.folder, name))
    return moves
