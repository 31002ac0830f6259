"""Imports a rule's Python code from the source files that the user allowed, and from no other local file."""

import hashlib
import importlib
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from docsort.errors import RuleError


def import_allowed(module: Path | str, files: Mapping[Path, str], rule_folder: Path) -> ModuleType:
    """Return the module of an allowed file, or the installed module of that name.

    `files` holds each allowed file's SHA-256. This changes how the process imports, so only workers call it.
    """
    # `python -m` puts the current folder on the path. What lies there is not installed, unless docsort is.
    local = {os.path.realpath(folder) for folder in (os.curdir, rule_folder)}
    local.discard(os.path.realpath(Path(__file__).parents[2]))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) not in local]
    _IMPORTER.use(files)
    return importlib.import_module(_IMPORTER.name_of(module) if isinstance(module, Path) else module)


class _Importer(Loader):
    """Finds and loads allowed files for Python's import system. It never reads or writes a .pyc file."""

    def __init__(self) -> None:
        self._files: Mapping[Path, str] = {}
        self._paths: dict[str, Path] = {}  # By module name.
        self._loaded: set[str] = set()
        self._installed_path: list[str] = []

    def use(self, files: Mapping[Path, str]) -> None:
        """Serve these files from now on, and forget the modules of any earlier version."""
        if self not in sys.meta_path:
            self._installed_path = list(sys.path)
            # Ahead of Python's own search, in case the code puts its folder on the path itself.
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        if files != self._files:
            while self._loaded:
                sys.modules.pop(self._loaded.pop(), None)
            self._files, self._paths = files, {}

    def name_of(self, file: Path) -> str:
        """Return a name under which this file can be imported, and make the modules beside it importable."""
        name = f"docsort_rule_{hashlib.sha256(os.fsencode(file)).hexdigest()[:16]}"
        if name not in self._paths:
            self._paths[name] = file
            # Packages come first, as in Python's own search.
            for path in sorted(self._files, key=lambda path: path.name != "__init__.py"):
                if path.is_relative_to(file.parent):
                    dotted = ".".join(path.relative_to(file.parent).with_suffix("").parts)
                    self._paths.setdefault(dotted.removesuffix(".__init__"), path)
        return name

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Describe the allowed module of this name, unless an installed one has the name too."""
        if name not in self._paths:
            return None
        if installed := PathFinder.find_spec(name, self._installed_path if path is None else path):
            return installed
        file = self._paths[name]
        # A package gets no folder to search, so that its submodules come from here too.
        spec = ModuleSpec(name, self, origin=str(file), is_package=file.name == "__init__.py")
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        """Run a module's source, or raise RuleError if it is not what the user allowed."""
        file = self._paths[module.__name__]
        source = file.read_bytes()
        if hashlib.sha256(source).hexdigest() != self._files.get(file):
            raise RuleError(
                f"{file}: is not the code that you allowed. "
                "Read it, and if you trust it, run `docsort rules allow` again."
            )
        self._loaded.add(module.__name__)
        exec(compile(source, file, "exec"), vars(module))


_IMPORTER = _Importer()
