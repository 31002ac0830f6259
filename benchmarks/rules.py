"""Rules with no example, on real scans: the forms by `forms.toml`, and one shop by its logo."""

import argparse
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from speed import docsort, tesseract_seconds

from docsort import Sorter
from docsort.evaluation.corpus import Corpus

# The logo is cut from this receipt, which is then left out of the test.
SHOP, RECEIPT, BOX = "dm", "1e28627b10.tif", (148, 59, 338, 194)
LOGO_RULES = f"""
[characteristics]
logo = {{ logo = "logo.png" }}

[types]
{SHOP} = {{ has = ["logo"] }}
"""


def print_row(name: str, truth: dict[Path, str | None], model: Path, jobs: int) -> None:
    with Sorter(model, jobs=jobs) as sorter:
        described = sorter.described_types()
        filed = dict(zip(truth, (result.type for result in sorter.classify_many(truth)), strict=True))
    own, others = (
        [file for file in truth if (truth[file] in described) == wanted] for wanted in (True, False)
    )
    right = Counter(filed[file] == truth[file] for file in own if filed[file])
    strays = sum(filed[file] is not None for file in others)
    seconds = docsort("classify", *truth, "--model", model, "--jobs", jobs).seconds
    speed = tesseract_seconds(list(truth), jobs, model) / seconds
    print(
        f"| {name} | {right[True]} of {len(own)} | {right[False]} | {strays} of {len(others)} | {speed:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("forms", type=Path)
    parser.add_argument("expenses", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    asked = parser.parse_args()
    print("| Rules | Filed rightly | Filed wrongly | Others filed | Times Tesseract |")
    print("|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        model = Path(folder)
        shutil.copyfile(Path(__file__).with_name("forms.toml"), model / "rules.toml")
        print_row("Words, on forms", Corpus.read(asked.forms).truth, model, asked.jobs)

        source = asked.expenses / "known" / SHOP / RECEIPT
        Image.open(source).crop(BOX).save(model / "logo.png")
        (model / "rules.toml").write_text(LOGO_RULES)
        truth = {file: name for file, name in Corpus.read(asked.expenses).truth.items() if file != source}
        print_row(f"The {SHOP} logo, on expenses", truth, model, asked.jobs)


if __name__ == "__main__":
    main()
