"""Finding a file again among those that are filed."""

import heapq
import stat
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from docsort.model.filings import TRAYS
from docsort.names import families, family
from docsort.workflows.transfer import Version, digest_of, version_of


class Twins:
    """Files that are already filed. Each is read at most once, and only if its name and size match."""

    def __init__(self) -> None:
        self.folders: dict[Path, Path] = {}  # By real path.
        self.spoken_for: set[Path] = set()
        self._seen: set[Path] = set()
        self._unread = defaultdict[tuple[str, int], list[tuple[int, Path]]](list)
        self._read = defaultdict[tuple[str, str], dict[Path, list[tuple[int, Path, Version]]]](dict)

    def add(self, path: Path) -> None:
        with suppress(OSError):
            if path not in self._seen and stat.S_ISREG((status := path.lstat()).st_mode):
                self._seen.add(path)
                for kin, number in families(path.name).items():
                    self._unread[kin, status.st_size].append((number, path))

    def claim(self, source: Path, digest: Callable[[], str], folder: Path, trays: bool) -> Path | None:
        """A free twin: in `folder` if possible, else in a type's folder, else, if `trays`, in a tray."""
        kin, size = family(source.name), source.stat().st_size
        if (kin, size) not in self._unread:
            return None
        while self._unread[kin, size]:
            number, path = self._unread[kin, size].pop()
            with suppress(OSError):
                if path not in self.spoken_for:
                    entry = number, path, version_of(path)
                    heapq.heappush(self._read[kin, digest_of(path)].setdefault(path.parent, []), entry)
        found = self._read.get((kin, digest()), {})
        for place in sorted(found, key=lambda place: (place != folder, place.name in TRAYS.values(), place)):
            while found[place] and (trays or place.name not in TRAYS.values()):
                _, path, version = heapq.heappop(found[place])
                with suppress(OSError):
                    if path not in self.spoken_for and version_of(path) == version:
                        self.spoken_for.add(path)
                        return path
        return None
