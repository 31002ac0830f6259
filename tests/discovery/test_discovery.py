"""Discovery on the demo's drawings, most as PDFs with a text layer, which are quick to read."""

import shutil
from pathlib import Path

import pytest
from commands import records, run
from PIL import Image

import docsort
from docsort.demo import draw_pdf
from docsort.discovery import sheets
from docsort.errors import EngineError, UsageError
from docsort.model import ModelFolder
from docsort.reading.files import type_folders

KINDS = {"water-bill": 3, "receipt-grocer": 2, "parking-ticket": 1}


def write(folder, kinds=KINDS, first=0):
    folder.mkdir(parents=True, exist_ok=True)
    for kind, count in kinds.items():
        for seed in range(first, first + count):
            (folder / f"{kind}.{seed}.pdf").write_bytes(draw_pdf(kind, seed))
    return folder


def kinds(paths):
    return [Path(path).name.split(".")[0] for path in paths]


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def discover(*arguments, **options):
    return docsort.discover(*arguments, jobs=1, **options)


def test_scans_are_grouped_by_type(demo):
    wanted = "form-de", "form-en", "receipt-hardware"
    files = [path for kind in wanted for path in sorted((demo[0] / "examples" / kind).iterdir())[:3]]
    found = [[path.parent.name for path in group.paths] for group in discover(files).groups]
    assert sorted(found) == [[kind] * 3 for kind in wanted]


def test_the_command_accounts_for_every_file_and_learn_takes_exactly_the_groups(tmp_path):
    inbox = write(tmp_path / "inbox")
    shutil.copy(inbox / "parking-ticket.0.pdf", inbox / "parking-ticket.copy.pdf")
    (inbox / "broken.pdf").write_text("no document")
    Image.new("L", (600, 800), 255).save(inbox / "empty.png")
    before, out = tree(inbox), inbox / "groups"
    lines = records("discover", inbox, "missing.pdf", "--into", out, "--jobs", 1, code=1, cwd=tmp_path)
    assert [(kinds(line["paths"]), line["loner"]) for line in lines] == [
        (["water-bill"] * 3, False),
        (["receipt-grocer"] * 2, False),
        (["parking-ticket"] * 2, True),
    ]
    assert {name: sorted(kinds(paths)) for name, paths in type_folders(out).items()} == {
        line["name"]: kinds(line["paths"]) for line in lines[:2]
    }
    assert all(Image.open(line["sheet"]).format == "JPEG" for line in lines)
    assert before.items() <= tree(inbox).items()
    assert set(before.values()) <= set(tree(out).values())

    written = tree(out)
    again = run("discover", inbox, "--into", out, "--jobs", 1, code=1, cwd=tmp_path)
    assert tree(out) == written
    assert lines[0]["name"] in again.stdout
    assert "Like no other" in again.stdout
    assert "empty.png: Every page is blank." in again.stderr
    assert "broken.pdf: The file" in again.stderr
    assert "5 files in 2 groups, 2 alone, 1 blank, 1 failed." in again.stderr
    assert not (tmp_path / "docsort-model").exists()


def test_groups_move_out_of_the_outputs_own_trays_and_loners_stay(tmp_path):
    write(tmp_path / "_unknown", {"water-bill": 2})
    write(tmp_path / "_review", {"parking-ticket": 1})
    group, _ = discover([tmp_path / "_unknown", tmp_path / "_review"], into=tmp_path).groups
    homes = sorted(path.parent.name for path in tmp_path.rglob("*.pdf"))
    assert homes == ["_review", group.name, group.name]


def test_a_group_that_is_given_a_known_types_name_is_learned(tmp_path):
    out, sorter = tmp_path / "out", docsort.Sorter(tmp_path / "model")
    ModelFolder(sorter.folder).add("water", "example.pdf", b"water", "", b"")
    water, grocer, _ = discover(write(tmp_path / "inbox"), into=out).groups
    water.folder.rename(out / "water")
    assert {type for type, _ in sorter.plan(out).examples} == {grocer.name, "water"}


def test_a_later_run_adds_to_a_renamed_folder_and_not_to_a_stranger_of_that_name(tmp_path):
    inbox = write(tmp_path / "inbox", {"water-bill": 2, "receipt-grocer": 2})
    folders = {kinds(group.paths)[0]: group.folder for group in discover(inbox, into=tmp_path).groups}
    folders["water-bill"].rename(tmp_path / "Wasser")
    shutil.rmtree(folders["receipt-grocer"])
    stranger = tree(write(folders["receipt-grocer"], {"form-fr": 1}))
    water, grocer = discover(write(inbox, {"water-bill": 1}, first=2), into=tmp_path).groups
    assert (water.name, len(tree(water.folder))) == ("Wasser", 3)
    assert (len(tree(grocer.folder)), tree(folders["receipt-grocer"])) == (2, stranger)


def test_a_model_lends_its_engine_and_bars_its_names_and_its_folder(tmp_path):
    inbox = write(tmp_path / "inbox", {"water-bill": 2})
    [group] = discover(inbox, into=tmp_path / "out").groups
    store = ModelFolder(inbox / "model")
    store.add(group.name.upper(), "example.pdf", draw_pdf("form-fr", 0), "", b"")
    [other] = discover(inbox, model=store.folder).groups
    assert other.members == group.members
    assert other.name.casefold() != group.name.casefold()

    store.configure(ocr=f"ppocr:{tmp_path / 'gone'}")
    with pytest.raises(EngineError):
        discover(inbox, model=store.folder)


def test_sheets_alone_copy_nothing_replace_no_scan_and_are_no_documents(tmp_path):
    write(tmp_path, {"water-bill": 2})
    [group] = discover(tmp_path, sheets=tmp_path).groups
    assert len(tree(tmp_path)) == 3
    assert discover(tmp_path, sheets=tmp_path).groups == (group,)

    group.sheet.write_bytes(b"a scan")
    [again] = discover(group.paths, sheets=tmp_path).groups
    assert (group.sheet.read_bytes(), sheets.is_sheet(again.sheet)) == (b"a scan", True)


def test_a_large_groups_sheet_is_bounded_and_shows_its_least_typical(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "COLUMNS", 1)
    monkeypatch.setattr(sheets, "ROWS", 2)
    captions, fitted = [], sheets._fitted
    monkeypatch.setattr(sheets, "_fitted", lambda text, width: captions.append(text) or fitted(text, width))
    [group] = discover(write(tmp_path / "inbox", {"water-bill": 4}), sheets=tmp_path / "sheets").groups
    assert captions[1:] == [group.paths[0].name, group.paths[-1].name]


@pytest.mark.parametrize(
    "places",
    [
        {"into": "file/out"},
        {"sheets": "file"},
        {"into": "out", "sheets": "out/pictures"},
        {"into": "model/out"},
    ],
)
def test_an_unusable_place_is_refused_before_anything_is_written(tmp_path, places):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError):
        discover(tmp_path, model=tmp_path / "model", **{key: tmp_path / name for key, name in places.items()})
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_run_after_learning_finds_each_group_where_it_is_and_adds_nothing_to_it(tmp_path):
    inbox, out, model = write(tmp_path / "inbox", {"water-bill": 2}), tmp_path / "out", tmp_path / "model"
    [first] = discover(inbox, into=out).groups
    ModelFolder(model).add(first.name, "example.pdf", b"water", "", b"")
    assert discover(inbox, into=out, model=model).groups == (first,)
    [grown] = discover(write(inbox, {"water-bill": 1}, first=2), into=out, model=model).groups
    assert (len(tree(first.folder)), len(tree(grown.folder))) == (2, 1)
