"""Running a neural network, with OpenVINO."""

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
    """A compiled PP-OCR network, with the characters that its file lists."""

    def __init__(self, compiled: Any, characters: str = "") -> None:
        self._request, self.characters = compiled.create_infer_request(), characters
        self._channels = 1 if compiled.input().get_partial_shape()[1] == 1 else 3

    @classmethod
    def read(cls, path: Path) -> Network:
        """A user's own, as it is."""
        try:
            model = core().read_model(path)
            return cls(core().compile_model(model, "CPU", settings()), characters_of(model))
        except RuntimeError as error:
            raise EngineError(f"{path}: not a usable PP-OCR model. Export it to ONNX again.") from error

    def __call__(self, grey: Pixels) -> list[Floats]:
        """Every output for one image. The arrays are overwritten by the next call."""
        batch = np.empty((1, self._channels, *grey.shape), np.float32)
        batch[0] = grey * np.float32(2 / 255) - 1
        self._request.infer([batch], share_inputs=True, share_outputs=True)
        return [tensor.data[0] for tensor in self._request.output_tensors]


def import_openvino() -> Any:
    # OpenVINO's converter sends a telemetry event on import. The runtime works without it.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino


@cache
def core() -> Any:
    _bf16_forbidden()
    return import_openvino().Core()


def settings(exact: bool = False) -> dict[str, object]:
    """One thread: documents, not layers, are what runs in parallel."""
    precision = {"INFERENCE_PRECISION_HINT": "f32"} if exact or _bf16_forbidden() else {}
    return {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, **precision}


def characters_of(model: Any) -> str:
    listed = ["framework", "character"]
    return str(model.get_rt_info(listed).astype(str)) if model.has_rt_info(listed) else ""


@cache
def _bf16_forbidden() -> bool:
    """OpenVINO crashes under oneDNN's cap on instructions, so the cap is lifted and only its aim kept."""
    return any([os.environ.pop(f"{prefix}_MAX_CPU_ISA", "") for prefix in ("ONEDNN", "DNNL")])  # noqa: C419
