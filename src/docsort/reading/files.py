"""Finding and opening users' files, and naming the cause where that fails."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from docsort.errors import DocumentError, FolderError, UsageError
from docsort.names import type_of_folder
from docsort.reading import limits

# What systems, network drives and scanners leave beside documents. A shell's * may name these outright.
_LITTER = re.compile(
    r"\._.*|\.ds_store|~\$.*|.*\.(lnk|xst)|.*:zone\.identifier|(eh)?thumbs(_vista)?\.db|desktop\.ini"
    r"|zbthumbnail\.info|icon\r|__macosx|@eadir|[#@]recycle|\$recycle\.bin|lost\+found"
    r"|system volume information|\.docsort-filings.*|.+\.reason\.txt",
    re.IGNORECASE | re.DOTALL,
)
_HIDDEN_OR_UNFINISHED = re.compile(
    r"\..*|.*\.(tmp|temp|part|partial|filepart|crdownload|download)", re.IGNORECASE | re.DOTALL
)


def find_files(
    paths: Iterable[Path], skip: Iterable[Path] = (), on_link: Callable[[Path], None] | None = None
) -> Iterator[Path]:
    """Yield each file once, in name order. The search stays out of `skip`, unless it is named outright.

    With `on_link`, a link to a folder is passed to that, and is not followed unless it is named outright.
    """
    seen = {os.path.realpath(folder) for folder in skip}

    def walk(path: Path, named: bool) -> Iterator[Path]:
        is_folder = path.is_dir()
        # A link to a file is an entry of its own; a link to a folder could lead round in a circle.
        place = os.path.realpath(path) if is_folder else str(Path(os.path.realpath(path.parent), path.name))
        unwanted = _LITTER.fullmatch(path.name) if named else not is_wanted(path.name)
        if unwanted or (place in seen and not (named and is_folder)):
            return
        if on_link and is_folder and not named and (path.is_symlink() or path.is_junction()):
            return on_link(path)
        seen.add(place)
        try:
            entries = sorted(path.iterdir()) if is_folder else None
        except OSError:
            entries = None  # Opening it will name the cause.
        if entries is None:
            yield path
        for entry in entries or ():
            yield from walk(entry, named=False)

    for path in paths:
        yield from walk(path, named=True)


def plain_files(folder: Path, skip: Collection[Path] = ()) -> Iterator[Path]:
    """Yield the ordinary files under a folder. It follows no link, which could lead to anybody's files."""
    with suppress(OSError), os.scandir(folder) as listing:
        entries = [entry for entry in listing if is_wanted(entry.name)]
        yield from (Path(entry) for entry in entries if entry.is_file(follow_symlinks=False))
        for entry in entries:
            if is_plain_folder(entry) and Path(entry).resolve() not in map(Path.resolve, skip):
                yield from plain_files(Path(entry), skip)


def type_folders(folder: Path, skip: Iterable[Path] = ()) -> dict[str, list[Path]]:
    """Return the files of each subfolder that has any. A name that starts with `_` is no type's."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: not a folder. Name one that holds a subfolder for each type.")
    found: dict[str, list[Path]] = {}
    for path in find_files([folder], skip):
        name, *rest = path.relative_to(folder).parts or [""]
        if (rest or path.is_dir()) and name and not name.startswith("_"):
            found.setdefault(type_of_folder(name), []).append(path)
    if not found:
        raise UsageError(
            f"{folder}: has no subfolder with files. Put each type's examples in one of its own."
        )
    return found


def is_plain_folder(entry: os.DirEntry[str]) -> bool:
    """Return whether an entry is a folder, and no link to one."""
    return entry.is_dir(follow_symlinks=False) and not entry.is_junction()


def is_wanted(name: str) -> bool:
    """Return whether a search takes a file or folder of this name."""
    return not (_LITTER.fullmatch(name) or _HIDDEN_OR_UNFINISHED.fullmatch(name))


def open_file(path: Path) -> BinaryIO:
    """Open a document's file, or raise a `DocumentError` that names the cause."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # Names the cause if the folder could not be searched.
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            raise DocumentError("is not an ordinary file. Name a PDF or an image.")
        limits.check_bytes(status.st_size)
        return path.open("rb")
    except FileNotFoundError as error:
        raise DocumentError("does not exist. Check the path.") from error
    except OSError as error:
        raise DocumentError(f"cannot be opened ({error.strerror}). Check its permissions.") from error


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Turn a failure to write in a folder into a `FolderError`."""
    try:
        yield
    except OSError as error:
        raise FolderError(
            f"{folder}: cannot be written ({error.strerror}). Check its permissions and free space."
        ) from error
