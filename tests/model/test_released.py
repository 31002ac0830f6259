"""Model folders as releases wrote them, from drawn documents. They are never made again."""

import shutil
from pathlib import Path

import pytest

import docsort
from docsort.demo import draw_pdf

TYPES = ("form-en", "parking-ticket")


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda f: f.name
)
def test_it_opens_whole_and_goes_on_learning(folder, tmp_path):
    with docsort.Sorter(shutil.copytree(folder, tmp_path / "model"), jobs=1) as sorter:
        names = {type: [each.name for each in own] for type, own in sorter.types().items()}
        assert names == {type: [f"{type}-{number}.pdf" for number in (1, 2, 3)] for type in TYPES}
        assert [sorter.classify(draw_pdf(type, 9)).type for type in TYPES] == list(TYPES)
        assert [each.type for each in sorter.split(draw_pdf("form-en", 9)).documents] == ["form-en"]
        sorter.learn("water-bill", draw_pdf("water-bill", 1))
        assert (sorter.forget("form-en"), set(sorter.types())) == (3, {"parking-ticket", "water-bill"})
