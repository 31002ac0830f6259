"""Which OCR a model uses, and the one thing that an engine must do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from docsort.errors import EngineError

if TYPE_CHECKING:
    from docsort.ocr.detector import Detector
    from docsort.ocr.runtime import Pixels

DEFAULT = "ppocr"
LINE_HEIGHT = 48  # Of the crops that engines are given: what PP-OCR's recognisers were trained on.


class LineText(NamedTuple):
    text: str
    confidence: float


class Recogniser(Protocol):
    def __call__(self, crops: Sequence[Pixels]) -> list[LineText]: ...


@dataclass(frozen=True)
class Engine:
    detect: Detector
    recognise: Recogniser


def canonical(choice: str) -> str:
    """The form in which a model keeps `ppocr`, `ppocr:FOLDER`, `tesseract` or `tesseract:deu+eng`."""
    name, _, detail = choice.partition(":")
    if name == "tesseract":
        return f"tesseract:{detail or 'eng'}"
    if name == "ppocr":
        return f"ppocr:{Path(detail).expanduser().resolve()}" if detail else DEFAULT
    raise EngineError(f"No OCR engine is called {choice!r}. Use ppocr, ppocr:FOLDER or tesseract:LANGUAGES.")


def own_files(choice: str) -> list[Path]:
    """Those in a user's model folder."""
    name, _, detail = choice.partition(":")
    files = sorted(Path(detail).glob("*.*")) if name == "ppocr" and detail else []
    return [file for file in files if file.is_file()]


def fingerprint(choice: str) -> str:
    """Differs whenever the engine might read differently, as when a user's model files are replaced."""
    states = [(file.stat().st_size, file.stat().st_mtime_ns) for file in own_files(choice)]
    return f"{choice} {states}"


@cache
def load(choice: str = DEFAULT) -> Engine:
    """Load an engine, once for each process."""
    import cv2

    from docsort.ocr import ppocr, tesseract
    from docsort.ocr.detector import Detector

    cv2.setNumThreads(0)  # Documents are what runs in parallel.
    name, _, detail = canonical(choice).partition(":")
    if name == "tesseract":
        return Engine(Detector(), tesseract.Tesseract(detail))
    files = ppocr.find_files(Path(detail)) if detail else ppocr.Files()
    return Engine(Detector(files.detector), ppocr.Recogniser(files))
