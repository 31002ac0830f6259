"""Loads the networks that come with docsort. Each is compiled once, and kept in the user's cache."""

import hashlib
import importlib.util
import io
import json
import platform
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from platformdirs import user_cache_path

from docsort import disk
from docsort.errors import EngineError
from docsort.ocr import graphs, integers
from docsort.ocr.runtime import Floats, Network, characters_of, core, import_openvino, settings

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
REWRITES = {DETECTOR: graphs.detector, RECOGNISER: graphs.recogniser}
RANGES = Path(__file__).with_name("ranges.json")  # From benchmarks/fit_ranges.py.

_INTEGERS = platform.machine().lower() in ("x86_64", "amd64")


def path(name: str) -> Path:
    """Return the path of a model file in the rapidocr package, without importing that."""
    spec = importlib.util.find_spec("rapidocr")
    if spec is None or spec.origin is None:
        raise EngineError("The rapidocr package is missing. Install docsort again.")
    return Path(spec.origin).parent / "models" / name


def load(name: str) -> tuple[Network, Floats]:
    """Return a compiled network, and the weights of its output layer if that is left to the caller."""
    options = settings(exact=True)  # Between integer layers, bf16 gains nothing.
    # The archive's checksums expose any damage, and then the network is made again.
    with suppress(OSError, BadZipFile, KeyError, RuntimeError), ZipFile(_cache_path(name)) as archive:
        compiled = core().import_model(archive.read("network"), "CPU", options)
        weights = np.load(io.BytesIO(archive.read("weights")))
        return Network(compiled, archive.read("characters").decode()), weights
    original = core().read_model(path(name))
    characters, model = characters_of(original), REWRITES[name](original)
    weights = graphs.output_weights(original) if name == RECOGNISER else np.empty(0, np.float32)
    if _INTEGERS:
        integers.quantise(model, json.loads(RANGES.read_bytes())[name])
    compiled = core().compile_model(model, "CPU", options)
    with ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("network", compiled.export_model().getvalue())
        archive.writestr("characters", characters)
        with archive.open("weights", "w") as entry:
            np.save(entry, weights)
    with suppress(OSError, RuntimeError):  # With no cache, or no home, each start takes half a second more.
        disk.make_folder((kept := _cache_path(name)).parent, 0o700)
        with disk.draft(kept.parent, io.BytesIO(content.getvalue()), 0o600) as draft:
            draft.replace(kept)
    return Network(compiled, characters), weights


def _cache_path(name: str) -> Path:
    """Return the cache file of a network, named by all that goes into compiling it."""
    cpu = [core().get_property("CPU", key) for key in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    sources = [Path(file).read_bytes() for file in (__file__, graphs.__file__, integers.__file__, RANGES)]
    key = repr([import_openvino().__version__, cpu, settings(exact=True), path(name).stat().st_size, sources])
    digest = hashlib.sha256(key.encode()).hexdigest()[:16]
    return user_cache_path("docsort", appauthor=False) / f"{Path(name).stem}-{digest}.zip"
