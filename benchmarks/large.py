"""Models of 60, 1,000 and 20,000 drawn examples: opening, correcting and classifying."""

import argparse
import hashlib
import io
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil
from paperwork import document

import docsort
from docsort.demo import scan

SIZES = ((12, 5), (200, 5), (1000, 20))  # Types, and examples of each.
TESTED, CORRECTIONS = 120, 9


def scanned(type: int, number: int) -> bytes:
    first, *others = scan(document(type, number), number)
    first.save(
        file := io.BytesIO(), "TIFF", save_all=True, append_images=others, compression="jpeg", dpi=(200, 200)
    )
    return file.getvalue()


def taught(folder: Path, types: int, each: int) -> Path:
    if not folder.exists():
        with docsort.Sorter(draft := folder.with_suffix(".draft")) as sorter:
            pairs = (
                (f"type {type}", document(type, number)) for type in range(types) for number in range(each)
            )
            if errors := [learned.error for learned in sorter.learn_many(pairs) if learned.error]:
                raise SystemExit(errors[0])
        draft.rename(folder)
    return folder


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def peak_megabytes() -> float:
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in psutil.Process().children())
    return max(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) / 1000


def measure(model: Path, types: int, scratch: Path) -> dict[str, float]:
    # Spread over all the types, so that what a worker keeps from one document seldom serves the next.
    truth = [number * 83 % types for number in range(TESTED)]
    scans = [scanned(type, 100 + number) for number, type in enumerate(truth)]
    found = {}
    with docsort.Sorter(shutil.copytree(model, scratch / model.name)) as sorter:
        found["First answer, s"] = seconds(sorter.classify, scans[0])
        list(sorter.classify_many(scans[:4]))
        results: list[docsort.Result] = []
        found["A scan, ms"] = 1000 * seconds(results.extend, sorter.classify_many(scans)) / TESTED
        right = sum(result.type == f"type {type}" for result, type in zip(results, truth, strict=True))
        found["Filed rightly, %"] = 100 * right / TESTED
        found["Misfiled"] = sum(result.type is not None for result in results) - right
        found["Worker, MB"] = peak_megabytes()
    with docsort.Sorter(sorter.folder, jobs=1) as sorter:
        clean = [document(type, 100) for type in truth]
        sorter.classify(clean[0])
        found["A text PDF, ms"] = 1000 * seconds(list, sorter.classify_many(clean)) / TESTED
        # An example that moves is not read again. With its copy gone, that is written as a new one's is.
        delays = []
        for number in range(CORRECTIONS):
            example = document(number, 0)
            (sorter.folder / "examples" / hashlib.sha256(example).hexdigest()).unlink()
            usual = min(seconds(sorter.classify, clean[-1]) for _ in range(2))
            spent = seconds(sorter.learn, "type 11", example) + seconds(sorter.classify, clean[-1])
            delays.append(1000 * (spent - usual))
        found["Correction, median ms"], found["Correction, slowest ms"] = median(delays), max(delays)
        found["Worker, MB"] = max(found["Worker, MB"], peak_megabytes())
        found["Advice, s"] = seconds(sorter.advice)
        found["Forget, s"] = seconds(sorter.forget_example, document(0, 0))
    with docsort.Sorter(sorter.folder, jobs=1) as sorter:
        sorter.learn("type 0", document(0, 0))  # The worker and its networks are now up, but not the model.
        found["Open, s"] = seconds(sorter.classify, clean[0]) - seconds(sorter.classify, clean[0])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the models, which take minutes to learn")
    folder = parser.parse_args().folder
    models = [(taught(folder / f"{types * each}", types, each), types) for types, each in SIZES]
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        columns = [measure(model, types, Path(scratch)) for model, types in models]
    print("| Examples / types |", *(f"{types * each:,} / {types:,} |" for types, each in SIZES))
    print("|---|" + "--:|" * len(SIZES))
    for name in columns[0]:
        print(f"| {name} |", *(f"{each[name]:.{2 if name.endswith(', s') else 0}f} |" for each in columns))
    for name in ("A scan", "A text PDF"):
        print(
            f"| {name}, times the smallest |",
            *(f"{each[f'{name}, ms'] / columns[0][f'{name}, ms']:.2f} |" for each in columns),
        )


if __name__ == "__main__":
    main()
