"""Runs neural networks with OpenVINO."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docsort.errors import EngineError

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]


class Network:
    """Runs a compiled PP-OCR network, and holds the characters that its file lists. Not thread-safe."""

    def __init__(self, compiled: Any, characters: str = "") -> None:
        self._request, self.characters = compiled.create_infer_request(), characters
        self._channels = 1 if compiled.input().get_partial_shape()[1] == 1 else 3

    @classmethod
    def read(cls, path: Path) -> Network:
        """Compile a user's own ONNX file, with no rewriting."""
        try:
            model = core().read_model(path)
            return cls(core().compile_model(model, "CPU", settings()), characters_of(model))
        except RuntimeError as error:
            raise EngineError(f"{path}: not a usable PP-OCR model. Export it to ONNX again.") from error

    def __call__(self, grey: Pixels) -> list[Floats]:
        """Return every output for one image. The arrays are overwritten by the next call."""
        batch = np.empty((1, self._channels, *grey.shape), np.float32)
        batch[0] = grey * np.float32(2 / 255) - 1
        self._request.infer([batch], share_inputs=True, share_outputs=True)
        return [tensor.data[0] for tensor in self._request.output_tensors]


def import_openvino() -> Any:
    """Import and return OpenVINO, without its converter."""
    # OpenVINO's converter sends a telemetry event on import. The runtime works without it.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino


@cache
def core() -> Any:
    """Return this process's OpenVINO runtime."""
    _bf16_forbidden()
    return import_openvino().Core()


def settings(exact: bool = False) -> dict[str, object]:
    """Return the options for compiling a network. It gets one thread, since documents run in parallel."""
    precision = {"INFERENCE_PRECISION_HINT": "f32"} if exact or _bf16_forbidden() else {}
    return {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, **precision}


def characters_of(model: Any) -> str:
    """Return the characters that a model lists, one on each line, or "" if it lists none."""
    listed = ["framework", "character"]
    return str(model.get_rt_info(listed).astype(str)) if model.has_rt_info(listed) else ""


@cache
def _bf16_forbidden() -> bool:
    """Return whether oneDNN's cap on instructions was set, and lift it, since OpenVINO crashes under it."""
    return any([os.environ.pop(f"{prefix}_MAX_CPU_ISA", "") for prefix in ("ONEDNN", "DNNL")])  # noqa: C419
