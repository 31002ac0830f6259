"""Putting each document in its folder: nothing overwritten, nothing lost, nothing filed twice."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from itertools import count
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError
from docsort.model.filings import TRAYS
from docsort.names import folder_name, numbered
from docsort.results import Result, Status
from docsort.workflows.history import History
from docsort.workflows.transfer import Version, digest_of, real, remove_original, transfer, version_of
from docsort.workflows.twins import Twins


class Filer:
    """One run of filing, for one thread.

    Only the trays and the folders of `types` count as filed. Any other folder under `into` is the user's own.
    With a `history`, the filings are recorded as docsort's own. Without, `learn` takes them for a person's.
    A service cannot list a large tree for each file. It passes the `numbers` that it keeps between its runs,
    and twins are then sought only where the record has them.
    """

    def __init__(
        self,
        into: Path,
        types: Iterable[str],
        move: bool = False,
        dry_run: bool = False,
        history: History | None = None,
        numbers: dict[Path, int] | None = None,
    ) -> None:
        self._into, self._move, self._dry_run = into, move, dry_run
        self._trays = {real(into / tray) for tray in TRAYS.values()}
        names = {*TRAYS.values(), *map(folder_name, types), *(history.folders if history else ())}
        self._folders, self._history = [into / name for name in sorted(names)], history
        self.placed: Path | None = None  # The last file's destination, unless it was there already.
        self._listing, self._numbers = numbers is None, {} if numbers is None else numbers
        self._planned: dict[str, bool] = {}  # Which paths a dry run would have filled or freed.

    def folder_for(self, result: Result) -> Path:
        return self._into / (folder_name(result.type) if result.type else TRAYS[result.status])

    def file(self, source: Path, result: Result) -> Path:
        """Returns where the document now is. On failure, the source is left as it was."""
        folder = self.folder_for(result)
        self.placed = None
        with _explained(folder):
            destination = self._file(source, folder, answered=result.status is not Status.ERROR)
        self._twins.spoken_for.add(destination)
        return destination

    def move(self, source: Path, folder: Path, answered: bool) -> Path:
        """Whatever else the tree holds. If `answered`, a person chose the folder."""
        with _explained(folder):
            return self._relocate(source, cache(partial(_id, source)), folder / source.name, answered)

    def keep(self, source: Path, folder: Path) -> Path:
        """A batch is no filing, so it stays out of the record. The same one is not kept twice."""
        with _explained(folder):
            version, digest = version_of(source), digest_of(source)
            for number in count(1):
                target = folder / numbered(source.name, number)
                if not os.path.lexists(target) and transfer(source, version, target, move=True):
                    break
                if disk.size(target) == version[1] and digest_of(target) == digest:
                    remove_original(source, version, target)
                    break
        return target

    def _file(self, source: Path, folder: Path, answered: bool) -> Path:
        if not stat.S_ISREG(source.stat().st_mode):
            raise DocumentError("is not an ordinary file, so it was left where it is.")
        home = real(source.parent)
        in_tray = not self._trays.isdisjoint([home, *home.parents])
        if home not in self._twins.folders:
            return self._deliver(source, folder, answered, move=self._move or in_tray, trays=True)
        itself = self._twins.folders[home] / source.name
        self._twins.spoken_for.add(itself)
        # A filed document changes type only when the user names it and asks for a move.
        may_move = in_tray or (self._move and real(folder) not in self._trays)
        if not may_move or not answered or home == real(folder):
            return itself
        if self._overruled(partial(_id, source), itself, folder):
            return itself
        destination = self._deliver(source, folder, answered, move=True, trays=False)
        self._planned[_folded(itself)] = False
        return destination

    def _deliver(self, source: Path, folder: Path, answered: bool, move: bool, trays: bool) -> Path:
        """To the source's twin, if it has one, else to the first free name."""
        version, wanted, digest = version_of(source), folder / source.name, cache(partial(_id, source))
        if self._history and not self._listing:
            for each in self._history.record.of(digest()):
                self._twins.add(self._into / each.folder / each.name)
        while not (twin := self._twins.claim(source, digest, folder, trays) or self._stray(source, digest)):
            if target := self._place(source, version, digest, wanted, move):
                return target
        waits = twin.parent.name in TRAYS.values() and real(twin.parent) != real(folder)
        if answered and waits and not self._overruled(digest, twin, folder):
            self._planned[_folded(twin)] = False
            twin = self._relocate(twin, digest, wanted)
        if move and not self._dry_run:
            remove_original(source, version, twin)
            self._strike(source, digest())
        return twin

    def _relocate(self, file: Path, digest: Callable[[], str], wanted: Path, answered: bool = False) -> Path:
        while not (target := self._place(file, version_of(file), digest, wanted, True, answered)):
            pass
        return target

    def _stray(self, source: Path, digest: Callable[[], str]) -> Path | None:
        # A file that is sorted from within the tree is the earlier filing itself.
        if self._history and self._history.top(source.parent) not in self._history.folders:
            return self._history.stray(source, digest(), self._twins.spoken_for)
        return None

    def _overruled(self, digest: Callable[[], str], file: Path, folder: Path) -> bool:
        return bool(self._history and self._history.overruled(digest(), file.parent.name, folder.name))

    def _strike(self, source: Path, id: str) -> None:
        """Once docsort has moved a file away, a person who moves it back has decided something."""
        if self._history and (top := self._history.top(source.parent)) and not os.path.lexists(source):
            self._history.record.strike(id, top, source.name)

    def _place(
        self,
        source: Path,
        version: Version,
        digest: Callable[[], str],
        wanted: Path,
        move: bool,
        answered: bool = False,
    ) -> Path | None:
        """Try the next variant of the wanted name. If it is taken, a racing sort may have left a twin."""
        number = self._numbers.get(wanted, 1)
        target = wanted.with_name(numbered(wanted.name, number))
        taken = os.path.lexists(target)
        if self._dry_run:
            taken = self._planned.get(_folded(target), taken)
            self._planned[_folded(target)] = True
        elif not taken:
            if self._history:
                self._history.record.add(digest(), target, source.stat(), answered)
            taken = not transfer(source, version, target, move)
            if self._history and not taken:
                self.placed = target
                self._strike(source, digest())
        if taken:
            self._numbers[wanted] = number + 1
            self._twins.add(target)
        return None if taken else target

    @cached_property
    def _twins(self) -> Twins:
        twins = Twins()
        for folder in self._folders:
            twins.folders[real(folder)] = folder
            for path in tidied(folder, self._dry_run) if self._listing else ():
                twins.add(path)
        return twins


def tidied(folder: Path, dry_run: bool = False) -> list[Path]:
    """What the folder holds, once the drafts that a kill has left are gone."""
    entries = []
    with suppress(OSError):
        for path in folder.iterdir():
            if not disk.DRAFT.fullmatch(path.name):
                entries.append(path)
            elif not dry_run:
                with disk.locked(folder), suppress(OSError):  # A live draft's writer has the lock.
                    path.unlink()
    return entries


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Check that it is there, that its folders allow it, and that the disk has room."
        raise DocumentError(f"cannot be filed in {folder} ({error.strerror}). {advice}") from error


def _id(path: Path) -> str:
    """A file that cannot be read can still be moved. It is nobody's twin."""
    with suppress(PermissionError):
        return digest_of(path)
    return ""


def _folded(path: Path) -> str:
    return str(path).casefold() if sys.platform in ("darwin", "win32") else str(path)
