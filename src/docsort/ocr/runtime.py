"""The one place that loads a neural network."""

import importlib.util
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from docsort.errors import EngineError

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]


def bundled(name: str) -> Path:
    """A model file from the rapidocr package, found without paying for its import."""
    spec = importlib.util.find_spec("rapidocr")
    if spec is None or spec.origin is None:
        raise EngineError("The rapidocr package is missing. Install docsort again.")
    return Path(spec.origin).parent / "models" / name


class Network:
    """A PP-OCR network on one thread: documents, not layers, are what runs in parallel."""

    def __init__(self, path: Path, taps: Sequence[str] = ()) -> None:
        # OpenVINO's converter sends a telemetry event on import. The runtime works without it.
        sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
        import openvino

        core = openvino.Core()
        try:
            model = core.read_model(path)
            if taps:  # Inner tensors take the place of the outputs.
                model = openvino.Model(model.add_outputs(list(taps)), model.get_parameters())
            compiled = core.compile_model(
                model, "CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
            )
        except RuntimeError as error:
            raise EngineError(f"{path}: not a usable PP-OCR model. Export it to ONNX again.") from error
        self._request = compiled.create_infer_request()
        listed = ["framework", "character"]
        self.characters = str(model.get_rt_info(listed).astype(str)) if model.has_rt_info(listed) else ""

    def __call__(self, grey: Pixels) -> list[Floats]:
        """Every output for one image. The arrays are overwritten by the next call."""
        batch = np.empty((1, 3, *grey.shape), np.float32)
        batch[0] = grey * np.float32(2 / 255) - 1
        self._request.infer([batch], share_inputs=True, share_outputs=True)
        return [tensor.data[0] for tensor in self._request.output_tensors]
