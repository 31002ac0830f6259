"""Prints `docsort.ocr.integers.RANGES`: what the recogniser's heavy layers take in, on drawn scans."""

import io

import numpy as np

from docsort import demo
from docsort.ocr import engine, integers, ppocr, runtime
from docsort.ocr.detector import Detector
from docsort.reading.document import open_document

LINES_A_PAGE = 12
COVERED = 0.9  # The share of lines whose every value is inside the range.


def main() -> None:
    path = ppocr.bundled_files().recogniser
    layers = integers.heavy_layers(runtime.import_openvino().Core().read_model(path))
    network = runtime.Network(path, [layer.input_value(0).get_any_name() for layer in layers])
    spans = []

    def record(crops):
        for crop in crops:
            spans.append([(values.min(), values.max()) for values in network(crop)])
        return [engine.Reading("line", 1.0)] * len(crops)

    recording = engine.Engine(Detector(), record)
    for kind in demo.TAUGHT:
        for seed in range(3):
            file = io.BytesIO()
            demo.draw_scan(kind, seed)[0].save(file, "JPEG")
            with open_document(file, recording) as document:
                next(iter(document)).read(LINES_A_PAGE)
    lows, highs = np.transpose(spans, (2, 0, 1)).astype(float)
    ranges = np.column_stack([np.quantile(lows, 1 - COVERED, axis=0), np.quantile(highs, COVERED, axis=0)])
    print(tuple(map(tuple, ranges.round(2).tolist())))


if __name__ == "__main__":
    main()
