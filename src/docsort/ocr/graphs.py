"""Rewrites the bundled networks to do the same job with less arithmetic."""

from typing import Any

import numpy as np

# The recogniser was trained on lines of 48 pixels. At 32 it misreads 0.1% more characters, and at 24, 1%.
READ_HEIGHT = 32
LAST_STAGE = "p2o.pd_op.add.63.0"  # The end of the detector's backbone: 384 channels at 1/32 scale.
CELL = 4  # The detector gives a channel for each pixel of a square with this side.


def recogniser(model: Any) -> Any:
    """Return the recogniser, rewritten for low, grey lines. It ends before its output layer."""
    from openvino import Model
    from openvino import opset13 as ops

    [pool] = nodes(model, "AvgPool")  # It makes one row of the backbone's rows, each of 16 pixels.
    window = [READ_HEIGHT // 16, 2]
    pool.output(0).replace(ops.avg_pool(pool.input_value(0), window, [0, 0], [0, 0], window, True).output(0))
    return Model([nodes(model, "MatMul")[-1].input_value(0)], [_grey_input(model, READ_HEIGHT)])


def output_weights(model: Any) -> Any:
    """Return the weights of the recogniser's output layer: a row for each class, with the bias last."""
    last = nodes(model, "MatMul")[-1]
    return np.column_stack([weights_of(last).T, _bias(last)])


def detector(model: Any) -> Any:
    """Return the detector, rewritten for grey pages. It gives logits by cell, and then the feature maps."""
    from openvino import Model
    from openvino import opset13 as ops

    def layer(source: Any, weights: Any, bias: Any) -> Any:
        kernel = ops.constant(np.ascontiguousarray(weights[..., None, None], np.float32))
        product = ops.convolution(source, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
        return ops.add(product, ops.constant(np.tile(bias, len(weights) // len(bias)).reshape(1, -1, 1, 1)))

    # Each of the last two layers doubles the size, with no overlap. Done at the small size, it is as exact.
    first, second = nodes(model, "ConvolutionBackpropData")
    wide = np.concatenate(np.concatenate(weights_of(first).transpose(2, 3, 1, 0)))
    fine = np.einsum("ap,bq,cde->adbepqc", np.eye(2), np.eye(2), weights_of(second)[:, 0])
    hidden = ops.relu(layer(first.input_value(0), wide, _bias(first)))
    logits = layer(hidden, fine.reshape(CELL**2, -1), _bias(second))
    [maps] = model.add_outputs(LAST_STAGE)
    outputs = [_channels_last(logits), _channels_last(maps.get_node().input_value(0))]
    return Model(outputs, [_grey_input(model, -1)])


def by_pixel(cells: Any) -> Any:
    """Return the detector's logits with one value for each pixel, given those by cell."""
    rows, columns, _ = cells.shape
    return cells.reshape(rows, columns, CELL, CELL).swapaxes(1, 2).reshape(rows * CELL, columns * CELL)


def nodes(model: Any, kind: str) -> list[Any]:
    """Return a model's operations of one type, in order."""
    return [node for node in model.get_ordered_ops() if node.get_type_name() == kind]


def weights_of(node: Any) -> Any:
    """Return the constant that is an operation's second input."""
    return node.input_value(1).get_node().get_data()


def _bias(node: Any) -> Any:
    while node.get_type_name() != "Add":
        [target] = node.output(0).get_target_inputs()
        node = target.get_node()
    source = node.input_value(1).get_node()
    while source.get_type_name() != "Constant":
        source = source.input_value(0).get_node()
    return source.get_data().ravel()


def _channels_last(source: Any) -> Any:
    """Return an output with its channels last, as the runtime holds them, which spares it a copy."""
    from openvino import opset13 as ops

    return ops.transpose(source, [0, 2, 3, 1]).output(0)


def _grey_input(model: Any, height: int) -> Any:
    """Give the model a grey input, by adding the weights of its three channels, and return that input."""
    from openvino import opset13 as ops

    first, grey = nodes(model, "Convolution")[0], ops.parameter([1, 1, height, -1], np.float32)
    first.input(1).replace_source_output(ops.constant(weights_of(first).sum(1, keepdims=True)).output(0))
    first.input(0).replace_source_output(grey.output(0))
    return grey
