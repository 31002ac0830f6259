"""What docsort is compared with: the tesseract command, and paperless-ngx's recipe on its text."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2 as pdfium
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neural_network import MLPClassifier

from docsort import Result, Status
from docsort.evaluation.corpus import Corpus
from docsort.evaluation.scores import Outcome, Scores, score

NO_ANSWER_BELOW = 0.3


def tesseract(files: list[Path], jobs: int, first_page_only: bool) -> list[str]:
    """Each file's text, from `jobs` processes of one thread each."""
    options = ["-c", "tessedit_page_number=0"] if first_page_only else []
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}

    def read(file: Path) -> str:
        command = ["tesseract", str(file), "stdout", *options]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    with ThreadPoolExecutor(jobs) as threads:
        return list(threads.map(read, files))


def as_image(file: Path, folder: Path) -> Path:
    """Tesseract reads no PDF, so one is rendered for it at 300 dpi, outside any timing."""
    if file.suffix.lower() != ".pdf":
        return file
    first, *others = (page.render(300 / 72, grayscale=True).to_pil() for page in pdfium.PdfDocument(file))
    image = folder / f"{len(list(folder.iterdir()))}.tif"
    first.save(image, save_all=True, append_images=others, dpi=(300, 300))
    return image


def read_corpus(corpus: Corpus, jobs: int) -> dict[Path, str]:
    with TemporaryDirectory() as folder:
        images = [as_image(file, Path(folder)) for file in corpus.truth]
        return dict(zip(corpus.truth, tesseract(images, jobs, first_page_only=False), strict=True))


def paperless(corpus: Corpus, draws: list[list[Path]], texts: dict[Path, str]) -> Scores:
    outcomes = []
    for draw in draws:
        tested = [file for file in corpus.truth if file not in draw]
        counts = CountVectorizer(ngram_range=(1, 2), min_df=0.01)
        network = MLPClassifier(tol=0.01, random_state=0)
        network.fit(counts.fit_transform(texts[file] for file in draw), [corpus.truth[file] for file in draw])
        chances = network.predict_proba(counts.transform(texts[file] for file in tested))
        for file, row in zip(tested, chances, strict=True):
            status = Status.ACCEPTED if row.max() >= NO_ANSWER_BELOW else Status.REVIEW
            result = Result(status=status, best=str(network.classes_[row.argmax()]), reason="")
            outcomes.append(Outcome(file, corpus.truth[file], result))
    return score(outcomes)
