"""Writes src/docsort/ocr/ranges.json: what the bundled networks' heavy layers take in, on drawn scans."""

import io
import json

import cv2
import numpy as np

from docsort import demo
from docsort.ocr import bundled, engine, graphs, integers, runtime
from docsort.ocr.detector import Detector
from docsort.reading.document import open_document

LINES_A_PAGE = 12
COVERED = 0.9  # The share of images whose every value is inside the range.


def seen_in_drawn_scans():
    """What the detector and the recogniser are given."""
    views, crops, detector = [], [], Detector()

    def detect(view):
        views.append(view)
        return detector(view)

    def recognise(lines):
        crops.extend(cv2.resize(line, (line.shape[1], graphs.READ_HEIGHT)) for line in lines)
        return [engine.LineText("line", 1.0)] * len(lines)

    for kind in demo.TAUGHT:
        for seed in range(3):
            demo.draw_scan(kind, seed)[0].save(file := io.BytesIO(), "JPEG")
            with open_document(file, engine.Engine(detect, recognise)) as document:
                document.page(1).read(LINES_A_PAGE)
    return {bundled.DETECTOR: views, bundled.RECOGNISER: crops}


def ranges(name, images):
    model = bundled.REWRITES[name](runtime.core().read_model(bundled.path(name)))
    inputs = [layer.input_value(0) for layer in integers.heavy_layers(model)]
    tapped = runtime.import_openvino().Model(inputs, model.get_parameters())
    network = runtime.Network(runtime.core().compile_model(tapped, "CPU", runtime.settings(exact=True)))
    spans = [[(values.min(), values.max()) for values in network(image)] for image in images]
    lows, highs = np.transpose(spans, (2, 0, 1)).astype(float)
    found = np.column_stack([np.quantile(lows, 1 - COVERED, axis=0), np.quantile(highs, COVERED, axis=0)])
    return found.round(2).tolist()


def main() -> None:
    fitted = {name: ranges(name, images) for name, images in seen_in_drawn_scans().items()}
    bundled.RANGES.write_text(json.dumps(fitted).replace("]], ", "]],\n ") + "\n")


if __name__ == "__main__":
    main()
