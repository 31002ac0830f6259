"""The networks that come with docsort. Each is compiled once for a machine, and kept in the user's cache."""

import hashlib
import importlib.util
import io
import json
import platform
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from platformdirs import user_cache_path

from docsort import disk
from docsort.errors import EngineError
from docsort.ocr import graphs, integers
from docsort.ocr.runtime import Network, characters_of, core, import_openvino, settings

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
REWRITES = {DETECTOR: graphs.detector, RECOGNISER: graphs.recogniser}
RANGES = Path(__file__).with_name("ranges.json")  # From benchmarks/fit_ranges.py.

_INTEGERS = platform.machine().lower() in ("x86_64", "amd64")


def path(name: str) -> Path:
    """A model file from the rapidocr package, found without paying for its import."""
    spec = importlib.util.find_spec("rapidocr")
    if spec is None or spec.origin is None:
        raise EngineError("The rapidocr package is missing. Install docsort again.")
    return Path(spec.origin).parent / "models" / name


def network(name: str) -> Network:
    kept, options = _kept(name), settings(exact=True)  # Between integer layers, bf16 gains nothing.
    # The archive's checksums expose any damage, and then the network is made again.
    with suppress(OSError, BadZipFile, KeyError, RuntimeError), ZipFile(kept) as archive:
        compiled = core().import_model(archive.read("network"), "CPU", options)
        return Network(compiled, archive.read("characters").decode())
    original = core().read_model(path(name))
    characters, model = characters_of(original), REWRITES[name](original)
    if _INTEGERS:
        integers.quantise(model, json.loads(RANGES.read_bytes())[name])
    compiled = core().compile_model(model, "CPU", options)
    with ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("network", compiled.export_model().getvalue())
        archive.writestr("characters", characters)
    with suppress(OSError):  # With no cache, each start takes half a second more.
        disk.make_folder(kept.parent, 0o700)
        with disk.draft(kept.parent, io.BytesIO(content.getvalue()), 0o600) as draft:
            draft.replace(kept)
    return Network(compiled, characters)


def _kept(name: str) -> Path:
    """Named by all that goes into the compiled network."""
    cpu = [core().get_property("CPU", key) for key in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    recipe = [Path(file).read_bytes() for file in (__file__, graphs.__file__, integers.__file__, RANGES)]
    key = repr([import_openvino().__version__, cpu, settings(exact=True), path(name).stat().st_size, recipe])
    return (
        user_cache_path("docsort", False)
        / f"{Path(name).stem}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.zip"
    )
