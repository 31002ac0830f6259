"""Where a worker's time goes, in milliseconds a document, on the known files of each corpus."""

import argparse
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from speed import learn

from docsort import Sorter
from docsort.evaluation.corpus import Corpus
from docsort.ocr import detector, ppocr
from docsort.reading import images, page, pdf
from docsort.reading.sources import as_input
from docsort.sorter import jobs
from docsort.workers.pool import Pool

# Each stage's time is what its functions take, less that of the stages that they call.
STAGES = {
    "Decoding": [(images.ImageDecoder, "decode"), (pdf.PdfDecoder, "decode")],
    "Trimming and layout": [(page.Page, "_upright"), (page, "as_scanned"), (page, "ink_points")],
    "Detector": [(detector.Detector, "__call__")],
    "Recogniser": [(page, "line_picture"), (ppocr.Recogniser, "_read")],
    "Deciding, and the rest": [(jobs, "answer")],
}


def profile(snapshot, files):
    """It runs in a worker of its own, since it changes the library."""
    spent, inner = Counter(), [0.0]

    def timed(stage, function):
        def call(*arguments):
            inner.append(0.0)
            start = time.perf_counter()
            answer = function(*arguments)
            seconds = time.perf_counter() - start
            spent[stage] += seconds - inner.pop()
            inner[-1] += seconds
            return answer

        return call

    jobs.answer(snapshot, as_input(files[0]), False)
    for stage, places in STAGES.items():
        for owner, name in places:
            setattr(owner, name, timed(stage, getattr(owner, name)))
    for file in files:
        jobs.answer(snapshot, as_input(file), False)
    return [1000 * spent[stage] / len(files) for stage in STAGES]


def main() -> None:
    import stages  # Workers find a function by its module's name.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    folders = parser.parse_args().corpora
    print(f"| Corpus | {' | '.join(STAGES)} | All |\n|---|{'--:|' * (len(STAGES) + 1)}")
    for folder in folders:
        corpus = Corpus.read(folder)
        [examples] = corpus.draws(5, 1, 0)
        known = [file for file, name in corpus.truth.items() if name and file not in examples]
        with TemporaryDirectory() as scratch:
            learn(corpus, examples, Path(scratch))
            with Sorter(Path(scratch, "model")) as sorter:
                snapshot = sorter.reader.model()
            [row] = Pool(1).map(stages.profile, snapshot, [known], seconds=600)
        print(f"| {folder.name} |", *(f"{each:.0f} |" for each in [*row, sum(row)]), flush=True)


if __name__ == "__main__":
    main()
