"""The one place that loads a neural network."""

import importlib.util
import os
import platform
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docsort.errors import EngineError
from docsort.ocr.integers import quantise

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

_X86 = platform.machine().lower() in ("x86_64", "amd64")


def bundled(name: str) -> Path:
    """A model file from the rapidocr package, found without paying for its import."""
    spec = importlib.util.find_spec("rapidocr")
    if spec is None or spec.origin is None:
        raise EngineError("The rapidocr package is missing. Install docsort again.")
    return Path(spec.origin).parent / "models" / name


def import_openvino() -> Any:
    # OpenVINO's converter sends a telemetry event on import. The runtime works without it.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino


class Network:
    """A PP-OCR network on one thread: documents, not layers, are what runs in parallel."""

    def __init__(self, path: Path, taps: Sequence[str] = (), integers: bool = False) -> None:
        """`taps` name inner tensors that take the place of the outputs."""
        settings: dict[str, object] = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
        if _bf16_forbidden() or integers:  # Between integer layers, bf16 gains nothing.
            settings["INFERENCE_PRECISION_HINT"] = "f32"
        openvino = import_openvino()
        core = openvino.Core()
        try:
            model = core.read_model(path)
            listed = ["framework", "character"]
            self.characters = str(model.get_rt_info(listed).astype(str)) if model.has_rt_info(listed) else ""
            if taps:
                model = openvino.Model(model.add_outputs(list(taps)), model.get_parameters())
            if integers and _X86:
                quantise(model)
            self._request = core.compile_model(model, "CPU", settings).create_infer_request()
        except RuntimeError as error:
            raise EngineError(f"{path}: not a usable PP-OCR model. Export it to ONNX again.") from error

    def __call__(self, grey: Pixels) -> list[Floats]:
        """Every output for one image. The arrays are overwritten by the next call."""
        batch = np.empty((1, 3, *grey.shape), np.float32)
        batch[0] = grey * np.float32(2 / 255) - 1
        self._request.infer([batch], share_inputs=True, share_outputs=True)
        return [tensor.data[0] for tensor in self._request.output_tensors]


@cache
def _bf16_forbidden() -> bool:
    """OpenVINO crashes under oneDNN's cap on instructions, so the cap is lifted and only its aim kept."""
    return any([os.environ.pop(f"{prefix}_MAX_CPU_ISA", "") for prefix in ("ONEDNN", "DNNL")])  # noqa: C419
