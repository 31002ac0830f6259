"""Converts a network's heavy layers to 8-bit integers, which run twice as fast as 32-bit floats."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from docsort.ocr.graphs import nodes, weights_of

# Without VNNI, x86 adds pairs of products in 16 bits, which weights of the full 8 bits can overflow.
LARGEST_WEIGHT = 63


def heavy_layers(model: Any) -> list[Any]:
    """Return the convolutions worth converting: all but the first, and the small ones after a pooling."""
    return [node for node in nodes(model, "Convolution")[1:] if node.get_input_partial_shape(0)[2] != 1]


def quantise(model: Any, ranges: Sequence[Sequence[float]]) -> None:
    """Convert the heavy layers in place, given the range of each one's input. Rarer values are clipped."""
    from openvino import opset13 as ops

    for node, (low, high) in zip(heavy_layers(model), ranges, strict=True):
        step = (high - low) / 255
        first = np.floor(low / step) * step  # So that zero is one of the levels.
        limits = [ops.constant(np.float32(value)) for value in (first, first + 255 * step) * 2]
        weights = weights_of(node)
        scales = np.abs(weights).max(axis=(1, 2, 3), keepdims=True) / np.float32(LARGEST_WEIGHT) + 1e-12
        whole = ops.constant(np.rint(weights / scales).astype(np.int8))
        node.input(0).replace_source_output(ops.fake_quantize(node.input_value(0), *limits, 256).output(0))
        node.input(1).replace_source_output(
            ops.multiply(ops.convert(whole, "f32"), ops.constant(scales)).output(0)
        )
