"""Finds and loads OCR engines by name. Importing this module does not import NumPy.

A name may come from a copied model folder, so it is only ever looked up, and never imported.
"""

import pickle
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from docsort.errors import DocsortError, EngineError, UsageError
from docsort.ocr.protocol import LINE_HEIGHT, Engine, LineText

__all__ = [
    "DEFAULT",
    "LINE_HEIGHT",
    "Engine",
    "LineText",
    "canonical",
    "fingerprint",
    "load",
    "own_files",
    "pickled_factories",
    "register",
    "register_pickled",
]

DEFAULT = "ppocr"
_BUILT_IN = ("ppocr", "tesseract")
_ENTRY_POINT_GROUP = "docsort.ocr"

type Factory = Callable[[], Engine]

_registered: dict[str, Factory] = {}
_pickled: dict[str, bytes] = {}  # Empty for a factory that cannot be pickled.
_loaded: dict[str, Engine] = {}


def register(name: str, factory: Factory) -> None:
    """Make the engine that `factory()` returns available as `ocr=name`, in place of any earlier one.

    Worker processes import the factory, so one that is not at the top level of a module needs `jobs=0`.
    """
    if name in _BUILT_IN or not re.fullmatch(r"[\w.-]+", name):
        raise UsageError(
            f"An OCR engine cannot be called {name!r}. Use letters, digits, dots and dashes, "
            "and neither ppocr nor tesseract."
        )
    _registered[name], _pickled[name] = factory, b""
    with suppress(Exception):
        _pickled[name] = pickle.dumps(factory)
    _loaded.pop(name, None)


def pickled_factories() -> dict[str, bytes]:
    """Return the registered factories by name, in the form that `register_pickled` takes."""
    return dict(_pickled)


def register_pickled(factories: Mapping[str, bytes]) -> None:
    """Register the parent's factories in a worker process. Each is imported only when it is used."""
    for name, pickled in factories.items():
        register(name, partial(_call_pickled, name, pickled))


def canonical(choice: str) -> str:
    """Return the form in which a model keeps a choice of engine. An unknown name is an `EngineError`."""
    name, _, detail = choice.partition(":")
    if name == "tesseract":
        return f"tesseract:{detail or 'eng'}"
    if name == "ppocr":
        return f"ppocr:{Path(detail).expanduser().resolve()}" if detail else DEFAULT
    _factory(choice)
    return choice


def own_files(choice: str) -> list[Path]:
    """Return the files in the folder of a `ppocr:FOLDER` choice. Other engines have none."""
    name, _, detail = choice.partition(":")
    files = sorted(Path(detail).glob("*.*")) if name == "ppocr" and detail else []
    return [file for file in files if file.is_file()]


def fingerprint(choice: str) -> str:
    """Return a text that changes with the engine's name, and when a user's model files are replaced."""
    states = [(file.stat().st_size, file.stat().st_mtime_ns) for file in own_files(choice)]
    return f"{choice} {states}"


def load(choice: str = DEFAULT) -> Engine:
    """Return the engine of this name, which is made once in each process."""
    if choice not in _loaded:
        import cv2

        cv2.setNumThreads(0)  # Documents are what runs in parallel.
        name, _, detail = canonical(choice).partition(":")
        _loaded[choice] = _built_in(name, detail) if name in _BUILT_IN else _plugged_in(name)
    return _loaded[choice]


def _built_in(name: str, detail: str) -> Engine:
    from docsort.ocr import ppocr, tesseract
    from docsort.ocr.detector import Detector

    if name == "tesseract":
        return Engine(Detector(), tesseract.Tesseract(detail))
    files = ppocr.find_files(Path(detail)) if detail else ppocr.Files()
    return Engine(Detector(files.detector), ppocr.Recogniser(files))


def _plugged_in(name: str) -> Engine:
    try:
        return _factory(name)()
    except DocsortError:
        raise
    except Exception as error:  # It must stop the batch, and not be blamed on each document.
        raise EngineError(
            f"The OCR engine {name!r} cannot start ({type(error).__name__}: {error}). "
            "Repair it, or choose another."
        ) from error


def _factory(name: str) -> Factory:
    """Return the factory that is registered or installed under a name, without importing it."""
    from importlib.metadata import entry_points

    if name in _registered:
        return _registered[name]
    installed = entry_points(group=_ENTRY_POINT_GROUP)
    if name in installed.names:
        return lambda: installed[name].load()()
    known = ", ".join(
        ["ppocr", "ppocr:FOLDER", "tesseract:LANGUAGES", *sorted({*_registered, *installed.names})]
    )
    raise EngineError(f"No OCR engine is called {name!r}. Install or register it, or use one of: {known}.")


def _call_pickled(name: str, pickled: bytes) -> Engine:
    try:
        factory: Factory = pickle.loads(pickled)
    except (EOFError, AttributeError, ImportError) as error:
        raise EngineError(
            f"Worker processes cannot import the OCR engine {name!r}. Define its factory at the top level "
            "of a module other than the main script, or use jobs=0."
        ) from error
    return factory()
