"""A page's look and lines, the same whether it is being read now or was stored as an example."""

import base64
import io
import json
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, islice, repeat
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from docsort.features.ink_map import ink_maps
from docsort.features.keypoints import keypoints
from docsort.features.look import look, packed, unpacked
from docsort.features.shape import shape
from docsort.ocr.engine import LineText
from docsort.ocr.runtime import Floats
from docsort.reading.layout import LEADING, WORD_LENGTH, Layout
from docsort.reading.raster import axes

if TYPE_CHECKING:
    from docsort.reading.page import Page

# Raise this with any change to reading, OCR or features: examples are then read again from their files.
VERSION = 4

TITLE_HEIGHT = 1.12  # Times the usual line's box. Capitals of 13 points in text of 10 give 1.14.
TITLE_LENGTH = 20
TITLED_SHAPE = 0.55  # Width over height. On a till roll, large print is a total or an order number.

LEADING_PAGES = 3  # A decision looks at so many pages from the start of a file, and at its last.
TRAILING_PAGES = 6  # The last page with print is looked for among so many, which are three duplex sheets.
BOX_STEP = 1e-3  # Places are rounded to this share of the page's width, so that two bytes store each.

UNREAD = LineText("", 0.0)

Descriptors = Mapping[str, Callable[[], NDArray[Any]]]


@dataclass(frozen=True)
class PageFeatures:
    """A page's look and the boxes of its lines, whose text is read on request."""

    number: int
    look: Floats
    costs: Sequence[float]  # Of each line, in reading order. One unit is about two characters.
    boxes: Floats  # Each line's centre (x, y), width and height, as shares of the width of the page's ink.
    # Reads the lines with these indices. A stored page has no text for those that were not kept.
    readings: Callable[[Sequence[int]], list[LineText]]
    titles: Sequence[int] = ()  # Which lines are large and high on the page.
    # `keypoints`, `shape` and `ink_maps`, each measured when first called. A stored page has those that were
    # kept. The ink maps are of this page and all that follow it, and there are none in a long file.
    descriptors: Descriptors = field(default_factory=dict)
    source: Page | None = None  # A stored page has none.

    def affordable(self, budget: float) -> int:
        """Return how many lines a budget pays for.

        One that it half covers counts. Only an endless budget pays for the scraps at the end: each costs OCR
        nearly as much as a word.
        """
        count = int(np.count_nonzero(np.cumsum(self.costs) - np.divide(self.costs, 2) <= budget))
        while budget < math.inf and count > LEADING and self.costs[count - 1] < WORD_LENGTH + 1:
            count -= 1
        return count

    def within(self, budget: float) -> range:
        """Return the indices of the lines that a budget pays for."""
        return range(self.affordable(budget))

    def read(self, count: int) -> list[str]:
        """Return the text of the first `count` lines."""
        return [reading.text for reading in self.readings(range(min(count, len(self.costs))))]

    def lines(self, budget: float) -> list[str]:
        """Return the text of the lines that a budget pays for."""
        return self.read(self.affordable(budget))


def page_features(pages: Iterable[Page]) -> Iterator[PageFeatures]:
    """Yield the features of the first few pages with print and then of the last such, each when asked."""
    from docsort.features.blanks import last_printed_page, printed_pages

    rest = iter(pages)
    opening = list(islice(rest, LEADING_PAGES + 2))
    short_file = opening if len(opening) <= LEADING_PAGES + 1 else []
    ending = deque["Page"](maxlen=TRAILING_PAGES + 1)  # With the page before them, which may show through.
    rest = _recorded(chain(opening, rest), ending)
    leading = []
    for page in islice(printed_pages(rest), LEADING_PAGES):
        leading.append(page.number)
        yield features_of_page(page, [each for each in short_file if each.number >= page.number])
    if len(leading) < LEADING_PAGES:  # Every page has been examined.
        return
    deque(rest, maxlen=0)  # Passes to the end, and decodes nothing.
    if last := last_printed_page([page for page in ending if page.number >= leading[-1]]):
        yield features_of_page(last)


def _recorded(pages: Iterable[Page], record: deque[Page]) -> Iterator[Page]:
    """Yield each page, and add it to the record."""
    for page in pages:
        record.append(page)
        yield page


def features_of_page(page: Page, to_the_end: Sequence[Page] = ()) -> PageFeatures:
    """Return the features of a page that has a layout. `to_the_end` is that page and all that follow it."""
    layout = page.layout
    assert layout
    costs = [round(line.length + 1, 1) for line in layout.lines]
    lazy: Descriptors = {
        "keypoints": cache(partial(keypoints, page.raster, layout)),
        "shape": cache(partial(shape, page.raster, layout)),
        "ink_maps": cache(partial(ink_maps, to_the_end)),
    }
    readings = partial(_read_lines, page, layout)
    return PageFeatures(
        page.number, look(layout), costs, _boxes(layout), readings, _titles(layout), lazy, page
    )


def _read_lines(page: Page, layout: Layout, indices: Sequence[int]) -> list[LineText]:
    """Read these lines of a page.

    Confidences are rounded as they are stored, so that a stored page gets the same answer.
    """
    readings = page.readings_of([layout.lines[index] for index in indices])
    return [LineText(text, round(confidence, 2)) for text, confidence in readings]


def _boxes(layout: Layout) -> Floats:
    frame = layout.frame
    rows = np.reshape([(line.x, line.y, line.width, line.height) for line in layout.lines], (-1, 4))
    centres = (rows[:, :2] - (frame.x, frame.y)) @ axes(frame.angle + layout.direction).T
    boxes = np.column_stack([centres + np.array([frame.width, frame.height]) / 2, rows[:, 2:]])
    return _unpacked_boxes(_packed_boxes(boxes / frame.width))


def _packed_boxes(boxes: NDArray[Any]) -> bytes:
    return bytes(np.round(boxes / BOX_STEP).clip(1, 2**16 - 1).astype("<u2").tobytes())


def _unpacked_boxes(data: bytes) -> Floats:
    return np.asarray(np.frombuffer(data, "<u2").reshape(-1, 4) * np.float32(BOX_STEP))


def _titles(layout: Layout) -> list[int]:
    if layout.frame.length < TITLED_SHAPE:
        return []
    usual = median([line.height for line in layout.lines] or [0])
    return [
        index
        for index, line in enumerate(layout.lines)
        if line.height >= TITLE_HEIGHT * usual
        and 2 <= line.length <= TITLE_LENGTH
        and layout.frame.to_shares(np.array([line.x, line.y]))[1] < 0.5
    ]


def dump(
    pages: Iterable[tuple[PageFeatures, float]],
    descriptors: Sequence[str] = (),
    also: Iterable[list[int]] = (),
) -> bytes:
    """Serialise each page with the lines that its budget pays for, and with the named descriptors.

    `also` lists further lines to keep of each page. A method may append data of its own to the result.
    """
    records, arrays = list[dict[str, Any]](), list[bytes]()
    for (page, budget), more in zip(pages, chain(also, repeat(list[int]())), strict=False):
        kept = sorted({*page.within(budget), *more})
        arrays += [packed(page.look), _packed_boxes(page.boxes)]
        records.append(
            {
                "number": page.number,
                "look": len(arrays[-2]),
                "costs": page.costs,
                "titles": page.titles,
                "lines": [(index, *each) for index, each in zip(kept, page.readings(kept), strict=True)],
                **{
                    name: _packed(page.descriptors[name]())
                    for name in descriptors
                    if name in page.descriptors
                },
            }
        )
    return b"".join([json.dumps(records, separators=(",", ":")).encode(), b"\n", *arrays])


def load(data: bytes) -> list[PageFeatures]:
    """Return the pages that `dump` serialised."""
    file = io.BytesIO(data)
    return [
        PageFeatures(
            record["number"],
            unpacked(file.read(record["look"])),
            record["costs"],
            _unpacked_boxes(file.read(4 * 2 * len(record["costs"]))),
            partial(_stored_lines, {index: LineText(text, sure) for index, text, sure in record["lines"]}),
            record["titles"],
            {
                name: cache(partial(_unpacked, record[name]))
                for name in ("keypoints", "shape", "ink_maps")
                if name in record
            },
        )
        for record in json.loads(file.readline())
    ]


def _stored_lines(kept: Mapping[int, LineText], indices: Sequence[int]) -> list[LineText]:
    return [kept.get(index, UNREAD) for index in indices]


def _packed(array: NDArray[Any]) -> str:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return base64.b64encode(file.getvalue()).decode()


def _unpacked(text: str) -> NDArray[Any]:
    return np.asarray(np.load(io.BytesIO(base64.b64decode(text))))
