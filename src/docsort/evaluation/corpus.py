"""A folder of labelled documents, and random draws of examples from it."""

import random
from dataclasses import dataclass
from pathlib import Path

from docsort.errors import UsageError
from docsort.reading.files import find_files, type_folders
from docsort.sorter.jobs import identity


@dataclass(frozen=True)
class Corpus:
    """The files of a labelled folder, each with its true type."""

    truth: dict[Path, str | None]  # Each file's type, or None for one that is never taught.
    disputed: tuple[tuple[Path, Path], ...] = ()  # A file that is left out, and its copy under another type.

    @classmethod
    def read(cls, folder: Path) -> Corpus:
        """Return the corpus in a folder.

        Files come in order of content, and each content once, so that no copy of an example is tested.
        """
        split = (folder / "known").is_dir()
        known = type_folders(folder / "known" if split else folder)
        unknown = find_files([folder / "unknown"]) if split and (folder / "unknown").is_dir() else ()
        truth = {path: name for name, paths in known.items() for path in paths} | dict.fromkeys(unknown)
        contents = {path: identity(path) for path in truth}
        kept = {contents[path]: path for path in reversed(truth)}
        disputed = tuple((path, kept[id]) for path, id in contents.items() if truth[path] != truth[kept[id]])
        return cls({path: truth[path] for _, path in sorted(kept.items())}, disputed)

    def draws(self, shots: int, repeats: int, seed: int) -> list[list[Path]]:
        """Return `repeats` random draws of examples, with up to `shots` of each type.

        A small type keeps one file back for testing, unless it has no other.
        """
        by_type: dict[str, list[Path]] = {}
        for path, name in self.truth.items():
            if name is not None:
                by_type.setdefault(name, []).append(path)
        if min(shots, repeats) < 1 or all(len(paths) == 1 for paths in by_type.values()):
            raise UsageError("An evaluation needs at least one shot, one repeat, and a type with two files.")
        chance = random.Random(seed)
        counts = [(paths, min(shots, max(len(paths) - 1, 1))) for paths in by_type.values()]
        return [[path for each in counts for path in chance.sample(*each)] for _ in range(repeats)]

    def orders(self, repeats: int, seed: int) -> list[list[Path]]:
        """Return `repeats` random orders of all the files.

        The known ones come in the same order with or without the unknown.
        """
        known = [path for path, name in self.truth.items() if name is not None]
        if repeats < 1 or len(known) < 3:
            raise UsageError("A stream needs at least one repeat, and three files of known types.")
        unknown = [path for path, name in self.truth.items() if name is None]

        def order(chance: random.Random) -> list[Path]:
            return sorted([*known, *unknown], key=lambda _: chance.random())

        return [order(random.Random(f"{seed} {repeat}")) for repeat in range(repeats)]
