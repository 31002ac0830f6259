"""Models of 60, 1,000 and 20,000 drawn examples: opening, correcting and classifying."""

import argparse
import hashlib
import io
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import fmean, median

import psutil
from paperwork import document

import docsort
from docsort.demo import scan

# The same documents go to each model, one of each of so many types. They take ten models of 60 examples.
TESTED, SMALL, CORRECTIONS = 120, 12, 9
MODELS = {
    "60 / 12": ([range(start, start + SMALL) for start in range(0, TESTED, SMALL)], 5),
    "1,000 / 200": ([range(200)], 5),
    "20,000 / 1,000": ([range(1000)], 20),
}


def scanned(type: int, number: int) -> bytes:
    first, *others = scan(document(type, number), type)
    file = io.BytesIO()
    first.save(file, "TIFF", save_all=True, append_images=others, compression="jpeg", dpi=(200, 200))
    return file.getvalue()


def taught(folder: Path, types: range, each: int) -> Path:
    if not (model := folder / f"{types.start}-{types.stop}x{each}").exists():
        with docsort.Sorter(draft := model.with_suffix(".draft")) as sorter:
            pairs = ((f"type {type}", document(type, number)) for type in types for number in range(each))
            if errors := [learned.error for learned in sorter.learn_many(pairs) if learned.error]:
                raise SystemExit(errors[0])
        draft.rename(model)
    return model


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def peak_megabytes() -> float:
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in psutil.Process().children())
    return max(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) / 1000


def classifying(sorter: docsort.Sorter, types: range) -> dict[str, float]:
    # Shuffled, so that what a worker keeps from one document seldom serves the next.
    truth, found = Random(0).sample(types[:TESTED], len(types[:TESTED])), {}
    found["First answer, s"] = seconds(sorter.classify, scanned(types[0], 101))
    for name, draw in {"A text PDF, ms": document, "A scan, ms": scanned}.items():
        documents, results = [draw(type, 100) for type in truth], list[docsort.Result]()
        found[name] = 1000 * seconds(results.extend, sorter.classify_many(documents)) / len(truth)
    right = [result.type == f"type {type}" for result, type in zip(results, truth, strict=True)]
    return found | {"Scans filed rightly, %": 100 * fmean(right)}


def changing(sorter: docsort.Sorter, types: range) -> dict[str, float]:
    next_one, delays = document(types[0], 100), []
    for type in types[1 : 1 + CORRECTIONS]:
        # An example that moves is not read again. With its copy gone, that is written as a new one's is.
        example = document(type, 0)
        (sorter.folder / "examples" / hashlib.sha256(example).hexdigest()).unlink()
        usual = min(seconds(sorter.classify, next_one) for _ in range(2))
        spent = seconds(sorter.learn, f"type {types[-1]}", example) + seconds(sorter.classify, next_one)
        delays.append(1000 * (spent - usual))
    found = {"Correction, median ms": median(delays), "Correction, slowest ms": max(delays)}
    found |= {"Worker's peak, MB": peak_megabytes(), "Advice, s": seconds(sorter.advice)}
    return found | {"Forget, s": seconds(sorter.forget_example, example)}


def opening(sorter: docsort.Sorter, types: range) -> dict[str, float]:
    sorter.learn(f"type {types[0]}", document(types[0], 50))  # Starts the worker, but not the model.
    first, second = (seconds(sorter.classify, document(types[0], 100)) for _ in range(2))
    return {"Open, s": first - second}


def measure(model: Path, types: range) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=model.parent) as scratch:
        copy = shutil.copytree(model, Path(scratch, "model"))
        os.sync()
        with docsort.Sorter(copy, jobs=1) as sorter:
            found = classifying(sorter, types) | changing(sorter, types)
        with docsort.Sorter(copy, jobs=1) as sorter:
            return opening(sorter, types) | found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="keeps the models, which take a quarter of an hour to learn"
    )
    folder, columns = parser.parse_args().folder, []
    for spans, each in MODELS.values():
        runs = [measure(taught(folder, types, each), types) for types in spans]
        columns.append({name: fmean(run[name] for run in runs) for name in runs[0]})
    print("| Examples / types |", *(f"{name} |" for name in MODELS))
    print("|---|" + "--:|" * len(MODELS))
    for name in columns[0]:
        print(f"| {name} |", *(f"{each[name]:.{2 if name.endswith(', s') else 0}f} |" for each in columns))
    for name in ("A text PDF", "A scan"):
        ratios = (each[f"{name}, ms"] / columns[0][f"{name}, ms"] for each in columns)
        print(f"| {name}, times the smallest |", *(f"{ratio:.2f} |" for ratio in ratios))


if __name__ == "__main__":
    main()
