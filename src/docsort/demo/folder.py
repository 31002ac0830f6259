"""Writes a folder of examples to learn from, and an inbox to sort."""

import json
from itertools import count, cycle
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image

from docsort import disk
from docsort.demo.kinds import TAUGHT, UNTAUGHT, draw_pdf, draw_scan
from docsort.demo.scanner import DPI
from docsort.errors import UsageError

EXAMPLES_PER_TYPE = 5
INBOX_PER_TYPE = 3


def write_demo(folder: Path, seed: int = 0) -> dict[Path, str]:
    """Write `examples/TYPE/` and `inbox/` under `folder`, and return each inbox file's true type.

    A folder that already holds this demo is left as it is, and an unfinished one is finished.
    """
    examples, inbox = folder / "examples", folder / "inbox"
    key = folder / f".answers-{seed}.json"
    if disk.size(key):
        return {inbox / name: kind for name, kind in json.loads(key.read_bytes()).items()}
    if not key.exists() and folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder}: is not empty. Choose a new folder for the demo.")
    folder.mkdir(parents=True, exist_ok=True)
    key.touch()  # It stays empty until all is drawn.
    rng = Random(seed)
    # No seed is used twice, so that no two documents share their entries or their specks.
    seeds = count(rng.randrange(10**9))
    for kind in TAUGHT:
        (examples / kind).mkdir(parents=True, exist_ok=True)
        for number in range(1, EXAMPLES_PER_TYPE + 1):
            _jpeg(examples / kind / f"example-{number}", kind, next(seeds))

    writers = cycle((_jpeg, _png, _fax, _scanned_pdf, _text_pdf))
    kinds = [kind for kind in (*TAUGHT, UNTAUGHT) for _ in range(INBOX_PER_TYPE)]
    documents = [(next(writers), kind, next(seeds)) for kind in kinds]
    rng.shuffle(documents)
    inbox.mkdir(exist_ok=True)
    truth = {
        write(inbox / f"scan-{number:04}", kind, document_seed): kind
        for number, (write, kind, document_seed) in enumerate(documents, start=1)
    }
    key.write_text(json.dumps({path.name: kind for path, kind in truth.items()}))
    return truth


def _jpeg(stem: Path, kind: str, seed: int) -> Path:
    return _save(stem.with_suffix(".jpg"), draw_scan(kind, seed))


def _png(stem: Path, kind: str, seed: int) -> Path:
    return _save(stem.with_suffix(".png"), draw_scan(kind, seed))


def _scanned_pdf(stem: Path, kind: str, seed: int) -> Path:
    return _save(stem.with_suffix(".pdf"), draw_scan(kind, seed))


def _fax(stem: Path, kind: str, seed: int) -> Path:
    # A fixed threshold would wipe out a faded ticket.
    split = (cv2.threshold(np.asarray(page), 0, 255, cv2.THRESH_OTSU)[1] for page in draw_scan(kind, seed))
    first, *rest = (Image.fromarray(pixels > 0) for pixels in split)
    path = stem.with_suffix(".tif")
    first.save(path, save_all=True, append_images=rest, compression="group4", dpi=(DPI, DPI))
    return path


def _text_pdf(stem: Path, kind: str, seed: int) -> Path:
    path = stem.with_suffix(".pdf")
    path.write_bytes(draw_pdf(kind, seed))
    return path


def _save(path: Path, pages: list[Image.Image]) -> Path:
    first, *rest = pages
    # JPEG and PNG hold only one page.
    if rest or path.suffix == ".pdf":
        path = path.with_suffix(".pdf")
        first.save(path, save_all=True, append_images=rest, resolution=DPI, creationDate=None, modDate=None)
    else:
        first.save(path, dpi=(DPI, DPI), compress_level=1)
    return path
