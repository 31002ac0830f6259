"""Calls a user's own function on a region of a page, and checks what it returns."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cached_property
from numbers import Real

import numpy as np
from PIL import Image

from docsort.errors import DocumentError, RuleError
from docsort.rules.characteristics import Python
from docsort.rules.messages import quoted, suggestion
from docsort.rules.page_content import PageContent
from docsort.rules.values import Box


class PageRegion:
    """The region of one page that a user's function is given. Its image and text are made on demand."""

    def __init__(self, content: PageContent, box: Box, page_count: int) -> None:
        self._content, self._box = content, box
        self.number = content.page.number
        self.page_count = page_count

    @cached_property
    def image(self) -> Image.Image:
        """The region as an upright grey image."""
        area = self._content.area(self._box)
        size = max(1, round(area.width)), max(1, round(area.height))
        return Image.fromarray(self._content.page.raster.cut(area, *size))

    @cached_property
    def text(self) -> str:
        """The region's text in reading order, with a row to a line."""
        return self._content.text(self._box)


def call(name: str, characteristic: Python, region: PageRegion) -> float:
    """Return the value of a user's function. If the function fails, raise DocumentError."""
    whose = f"{characteristic.python} (the characteristic {quoted(name)})"
    with redirect_stdout(sys.stderr):  # A stray print must not end up among the results.
        function = _function(name, characteristic)
        try:
            value = function(region)
        except DocumentError, RuleError:
            raise
        except (Exception, SystemExit) as error:
            raise DocumentError(f"made {whose} fail with {error!r}. Mend that function.") from error
    if not (isinstance(value, Real | np.bool_) and 0 <= float(value) <= 1):
        raise DocumentError(f"got {value!r:.60} from {whose}. Return True, False or a number from 0 to 1.")
    return float(value)


def _function(name: str, characteristic: Python) -> Callable[[PageRegion], object]:
    place, _, wanted = characteristic.python.rpartition(":")
    file = characteristic.file
    try:
        module = characteristic.module(name)
    except RuleError:
        raise
    except (Exception, SystemExit) as error:
        hint = (
            "Mend it." if file else f'Install it, or name a file beside the rules as "{place}.py:{wanted}".'
        )
        cause = f"{type(error).__name__}: {error}"
        raise characteristic.rule_error(name, f"{place} cannot be imported ({cause}). {hint}") from error
    function: Callable[[PageRegion], object] | None = getattr(module, wanted, None)
    if not callable(function):
        hint = suggestion(wanted, (key for key, each in vars(module).items() if callable(each)), "Define it.")
        raise characteristic.rule_error(name, f"{place} has no function {quoted(wanted)}. {hint}")
    return function
