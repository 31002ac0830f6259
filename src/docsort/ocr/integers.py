"""Running the bundled recogniser's heavy layers on 8-bit integers: twice as fast as on 32-bit floats."""

from typing import Any

import numpy as np

# What each layer's input spans, from benchmarks/fit_ranges.py. Rarer values are clipped.
RANGES = (
    (0.0, 11.92), (-0.68, 1.16), (-0.17, 2.5), (-1.52, 1.62), (-0.17, 2.35), (-1.51, 1.55),
    (-0.17, 1.65), (-2.61, 2.53), (-0.17, 2.46), (-0.67, 0.63), (-0.17, 1.01), (-1.14, 1.29),
    (-0.17, 1.28), (-0.59, 0.84), (-0.17, 1.68), (-1.17, 1.17), (-0.17, 1.88), (-0.54, 0.69),
    (-0.17, 2.75), (-1.5, 1.27), (-0.17, 1.44), (-2.34, 2.42), (-0.17, 3.69), (-0.79, 0.75),
    (-0.17, 2.43), (-7.47, 6.25), (-0.17, 3.03), (-29.74, 21.88),
)  # fmt: skip
# Without VNNI, x86 adds pairs of products in 16 bits, which weights of the full 8 bits can overflow.
LARGEST_WEIGHT = 63


def heavy_layers(model: Any) -> list[Any]:
    """The backbone's 1x1 convolutions and the output layer, which do nearly all of the arithmetic."""
    nodes = model.get_ordered_ops()
    pointwise = [
        node
        for node in nodes
        if node.get_type_name() == "Convolution"
        and list(node.get_input_shape(1))[2:] == [1, 1]
        and node.get_input_partial_shape(0)[2] != 1  # Leaves out the small ones that follow a pooling.
    ]
    return [*pointwise, [node for node in nodes if node.get_type_name() == "MatMul"][-1]]


def quantise(model: Any) -> None:
    from openvino import opset13 as ops

    for node, (low, high) in zip(heavy_layers(model), RANGES, strict=True):
        step = (high - low) / 255
        first = np.floor(low / step) * step  # So that zero is one of the levels.
        limits = [ops.constant(np.float32(value)) for value in (first, first + 255 * step) * 2]
        weights = node.input_value(1).get_node().get_data()
        inputs = (1, 2, 3) if weights.ndim == 4 else 0
        scales = np.abs(weights).max(axis=inputs, keepdims=True) / np.float32(LARGEST_WEIGHT) + 1e-12
        whole = ops.constant(np.rint(weights / scales).astype(np.int8))
        node.input(0).replace_source_output(ops.fake_quantize(node.input_value(0), *limits, 256).output(0))
        node.input(1).replace_source_output(
            ops.multiply(ops.convert(whole, "f32"), ops.constant(scales)).output(0)
        )
