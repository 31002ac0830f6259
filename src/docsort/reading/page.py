"""One page, which is decoded, laid out and read only when first asked."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import astuple
from difflib import SequenceMatcher
from functools import cache, cached_property

import numpy as np

from docsort.errors import DocumentError
from docsort.ocr.engine import Engine, LineText
from docsort.reading.decoding import Decoded, Scale
from docsort.reading.ink import boost_contrast, ink_points, marked_share
from docsort.reading.layout import PROSE_LENGTH, Layout, lay_out, look_at
from docsort.reading.lines import line_picture
from docsort.reading.photos import as_scanned
from docsort.reading.raster import Points, Raster, Region
from docsort.reading.rolls import lay_out_roll, roll_frame
from docsort.results import ReadLine

# Lines that are the right way up read with a confidence near 0.98, and upside down near 0.6.
LEGIBLE = 0.93
LEGIBLE_ALONE = 0.95  # For one line, which then has ten letters or more. None of 700 reached it upside down.
CLEARLY_BETTER = 0.2  # The gap in confidence between the two ways up that settles it.
PROBE_LINES = 2  # Tried first. Where they leave doubt, a few at a time from all over the page follow.
MORE_PROBES = (3, 6, 12)
FAINT_PROBES, FAINTLY_LEGIBLE = 12, 0.88  # For faint print. Noise never read so well in drawn blank pages.
# A page with no text is blank below this share of ink, which covers punch holes and a paper edge.
BLANK_INK = 0.004
LAYER_AGREES = (
    0.75  # How alike the text layer and the OCR of the same lines must be for the layer to be used.
)


class Page:
    """Gives a page's picture, layout and text, and works each out once."""

    def __init__(self, number: int, decode: Callable[[], Decoded], engine: Engine) -> None:
        self.number = number
        self._decode = decode
        self._engine = engine
        self.readings: dict[Region, LineText] = {}  # Those of an earlier look at this page may be put here.

    @cached_property
    def _decoding(self) -> Decoded | DocumentError:
        """The outcome of the one attempt, since a second may hand over half of a damaged picture."""
        try:
            return self._decode()
        except DocumentError as error:
            return error

    @property
    def _decoded(self) -> Decoded:
        if isinstance(self._decoding, DocumentError):
            raise self._decoding
        return self._decoding

    @cached_property
    def _as_scanned(self) -> tuple[Raster, Scale | None]:
        raster = Raster(self._decoded.pixels)
        sheets = None if self._decoded.text_in else as_scanned(raster, self._engine)
        return (sheets, None) if sheets else (raster, self._decoded.scale)

    @property
    def raster(self) -> Raster:
        """The page's picture. Of a photo, it is the sheet alone, made flat."""
        return self._as_scanned[0]

    @property
    def scale(self) -> Scale | None:
        """What the file says of the page's size. A photo does not show the size of its sheet."""
        return self._as_scanned[1]

    @cached_property
    def _ink(self) -> tuple[Points, float]:
        return ink_points(self.raster)

    @property
    def ink_points(self) -> Points:
        """A sample of the inked places."""
        return self._ink[0]

    @property
    def ink(self) -> float:
        """The share of the page that is inked, which is known long before its layout."""
        return self._ink[1]

    @cached_property
    def layout(self) -> Layout | None:
        """The upright layout. None when the page has no text and hardly any ink."""
        layout = self._upright(self.raster, *self._ink)
        if layout and self._has_text(layout):
            return layout
        # Print may be white, or very faint. So is what shows through from the front, but that does not read.
        boosted = boost_contrast(self.raster)
        second = self._upright(boosted, *ink_points(boosted))
        if second and self._has_legible_line(second):
            return second
        return layout if layout and marked_share(self.raster) >= BLANK_INK else None

    def laid_out(self) -> Page:
        """Return the page with a layout, which takes in all of it if it has too little ink for one."""
        page = copy(self)
        page.layout = self.layout or look_at(self.raster, self.raster.whole, self._engine.detect, 0)
        return page

    def probe_readings(self) -> Iterator[LineText]:
        """Yield what OCR sees in the lines that show which way up the page is. Most are read already."""
        for line in _probes(self.layout)[:PROBE_LINES] if self.layout else []:
            yield from self._recognise([line])

    def mirrored_reading(self, line: Region) -> LineText:
        """Return what OCR sees in the line's mirror image, whichever way up that reads better."""
        picture = line_picture(self.raster, line)
        readings = self._engine.recognise([picture[:, ::-1].copy(), picture[::-1].copy()])
        return max(readings, key=lambda reading: reading.confidence)

    def read(self, count: int) -> list[str]:
        """Return the text of the first lines."""
        return self.read_lines(self.layout.lines[:count] if self.layout else [])

    def read_lines(self, lines: Sequence[Region]) -> list[str]:
        """Return the text of each line."""
        return [reading.text for reading in self.readings_of(lines)]

    def readings_of(self, lines: Sequence[Region]) -> list[LineText]:
        """Return each line's text and how sure it is. A sound text layer gives it, and OCR reads the rest."""
        layer = self.text_layer
        texts = [layer(line) if layer else "" for line in lines]
        wanted = [line for line, text in zip(lines, texts, strict=True) if not text or _spaced_out(text)]
        read = dict(zip(wanted, self._recognise(wanted), strict=True))
        return [read.get(line, LineText(text, 1.0)) for line, text in zip(lines, texts, strict=True)]

    def known_lines(self) -> list[ReadLine]:
        """Return the lines whose text is known with no further OCR, in reading order."""
        layout, layer = vars(self).get("layout"), vars(self).get("text_layer")  # Only if worked out already.
        lines = (
            ReadLine(astuple(line), *self.readings.get(line, (layer(line) if layer else "", 1.0)))
            for line in (layout.lines if layout else [])
        )
        return [line for line in lines if line.text]

    @cached_property
    def text_layer(self) -> Callable[[Region], str] | None:
        """The page's own text, if it says what the page shows. A broken font map can make it say anything."""
        layer = self._decoded.text_in
        if layer is None or self.layout is None:
            return None
        lines = [line for line in _probes(self.layout) if layer(line)][:PROBE_LINES]
        seen = " ".join(reading.text for reading in self._recognise(lines))
        stated = " ".join(map(layer, lines))
        return (
            cache(layer)
            if lines and SequenceMatcher(None, seen, stated, False).ratio() >= LAYER_AGREES
            else None
        )

    def _upright(self, raster: Raster, points: Points, share: float) -> Layout | None:
        detect = self._engine.detect
        roll = roll_frame(raster, points, detect)
        view = lay_out_roll if roll else look_at
        layout = view(raster, roll, detect, share) if roll else lay_out(raster, detect, (points, share))
        if layout and self._upside_down(_probes(layout)):
            return view(raster, layout.frame.flipped(), detect, share)
        return layout

    def _upside_down(self, probes: list[Region]) -> bool:
        if not probes or _legibility(self._recognise(probes[:1])) >= LEGIBLE_ALONE:
            return False
        if _legibility(self._recognise(probes[:PROBE_LINES])) >= LEGIBLE:
            return False
        # The top of a page is where stamps and handwriting go, so look further down too.
        spread = probes[:: max(1, len(probes) // MORE_PROBES[-1])]
        spread = spread[1::4] + spread[3::4] + spread[::2]
        for count in MORE_PROBES:
            upright = _legibility(self._recognise(spread[:count]))
            if upright >= LEGIBLE:
                return False
            flipped = _legibility(self._recognise([line.flipped() for line in spread[:count]]))
            if abs(flipped - upright) > CLEARLY_BETTER:
                break
        return flipped > upright

    def _has_legible_line(self, layout: Layout) -> bool:
        """Return whether the first lines read, or any one of the next few. Print fades unevenly."""
        probes = _probes(layout)
        return _legibility(self._recognise(probes[:PROBE_LINES])) >= LEGIBLE or any(
            _legibility(self._recognise([line])) >= FAINTLY_LEGIBLE for line in probes[:FAINT_PROBES]
        )

    def _has_text(self, layout: Layout) -> bool:
        """A line as long as a word counts in any script. A shorter one may be a smudge, unless it reads."""
        return any(line.length >= 3 for line in layout.lines) or any(
            sum(map(str.isalnum, reading.text)) >= 3 for reading in self._recognise(layout.lines)
        )

    def _recognise(self, lines: Sequence[Region]) -> list[LineText]:
        new = [line for line in lines if line not in self.readings]
        pictures = [line_picture(self.raster, line) for line in new]
        self.readings.update(zip(new, self._engine.recognise(pictures), strict=True))
        return [self.readings[line] for line in lines]


def _probes(layout: Layout) -> list[Region]:
    """Lines of a few words, from the top: cheap to read, and likely to be wanted anyway."""
    handy = [line for line in layout.lines if 3 <= line.length <= PROSE_LENGTH]
    return handy if len(handy) >= PROBE_LINES else layout.lines


def _legibility(readings: list[LineText]) -> float:
    """Confidence by letters. Digits and rules read as well upside down, so they count for little."""
    letters = [0.5 + sum(map(str.isalpha, reading.text)) for reading in readings]
    return float(np.dot(letters, [reading.confidence for reading in readings]) / (sum(letters) + 0.5))


def _spaced_out(text: str) -> bool:
    words = text.split()
    return len(words) >= 4 and sum(len(word) == 1 for word in words) > 0.6 * len(words)
