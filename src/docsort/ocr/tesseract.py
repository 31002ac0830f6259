"""Reads lines with the `tesseract` command, for the scripts and languages that it covers."""

import io
import os
import subprocess
from collections.abc import Sequence
from statistics import fmean

from PIL import Image, ImageOps

from docsort.errors import DocumentError, EngineError
from docsort.ocr.protocol import LineText
from docsort.ocr.runtime import Pixels


class Tesseract:
    """Reads lines in the given languages, such as `deu+eng`. A missing language is an `EngineError`."""

    def __init__(self, languages: str) -> None:
        self._languages = languages
        installed = _run("--list-langs").splitlines()[1:]
        if missing := [language for language in languages.split("+") if language not in installed]:
            raise EngineError(
                f"Tesseract has no language {missing[0]!r}. Install it, or use: {', '.join(installed)}."
            )

    def __call__(self, crops: Sequence[Pixels]) -> list[LineText]:
        """Return one reading for each crop."""
        if not crops:
            return []
        # Starting the command costs more than a line does, so all lines go as the pages of one file.
        first, *others = (ImageOps.expand(Image.fromarray(crop), 8, 255) for crop in crops)
        pages = io.BytesIO()
        first.save(pages, "TIFF", save_all=True, append_images=others, dpi=(300, 300))
        options = ("-l", self._languages, "--psm", "7", "-c", "tessedit_create_tsv=1")
        words: list[list[LineText]] = [[] for _ in crops]
        for row in _run("stdin", "stdout", *options, data=pages.getvalue()).split("\n")[1:-1]:
            _, page, *_, confidence, word = row.split("\t")
            if word.strip():
                words[int(page) - 1].append(LineText(word.strip(), float(confidence) / 100))
        return [
            LineText(" ".join(word.text for word in line), fmean([word.confidence for word in line] or [0]))
            for line in words
        ]


def _run(*arguments: str, data: bytes = b"") -> str:
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(["tesseract", *arguments], input=data, capture_output=True, env=environment)
    except OSError as error:
        raise EngineError("The tesseract command was not found. Install it, or use --ocr ppocr.") from error
    if done.returncode:
        raise DocumentError(f"Tesseract failed: {done.stderr.decode(errors='replace').strip()[-200:]}")
    return done.stdout.decode(errors="replace")
