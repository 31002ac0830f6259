"""Running a network's heavy layers on 8-bit integers: twice as fast as on 32-bit floats."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from docsort.ocr.graphs import nodes, weights_of

# Without VNNI, x86 adds pairs of products in 16 bits, which weights of the full 8 bits can overflow.
LARGEST_WEIGHT = 63


def heavy_layers(model: Any) -> list[Any]:
    """Not the first convolution, which has one channel, nor the small ones that follow a pooling."""
    wide = [node for node in nodes(model, "Convolution")[1:] if node.get_input_partial_shape(0)[2] != 1]
    return wide + nodes(model, "MatMul")[-1:]


def quantise(model: Any, ranges: Sequence[Sequence[float]]) -> None:
    """The ranges are what each heavy layer's input spans. Rarer values are clipped."""
    from openvino import opset13 as ops

    for node, (low, high) in zip(heavy_layers(model), ranges, strict=True):
        step = (high - low) / 255
        first = np.floor(low / step) * step  # So that zero is one of the levels.
        limits = [ops.constant(np.float32(value)) for value in (first, first + 255 * step) * 2]
        weights = weights_of(node)
        inputs = (1, 2, 3) if weights.ndim == 4 else 0
        scales = np.abs(weights).max(axis=inputs, keepdims=True) / np.float32(LARGEST_WEIGHT) + 1e-12
        whole = ops.constant(np.rint(weights / scales).astype(np.int8))
        node.input(0).replace_source_output(ops.fake_quantize(node.input_value(0), *limits, 256).output(0))
        node.input(1).replace_source_output(
            ops.multiply(ops.convert(whole, "f32"), ops.constant(scales)).output(0)
        )
