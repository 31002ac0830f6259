import pytest

from docsort.errors import UsageError
from docsort.reading.files import find_files, type_folders


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def test_litter_is_passed_over(tmp_path):
    litter = [
        "Thumbs.db",
        "._a.pdf",
        ".DS_Store",
        "desktop.ini",
        "__MACOSX/a.pdf",
        "@eaDir/a/b.jpg",
        "a.pdf.part",
    ]
    make(tmp_path, "a.pdf", "sub/no-extension", *litter)
    assert list(find_files([tmp_path])) == [tmp_path / "a.pdf", tmp_path / "sub/no-extension"]


def test_a_named_file_is_taken_unless_it_is_plainly_litter(tmp_path):
    named = [tmp_path / name for name in ("scan.tmp", ".hidden.jpg", "Thumbs.db")]
    assert list(find_files(named)) == named[:2]


def test_each_file_comes_once_despite_links_and_repeats(tmp_path):
    make(tmp_path, "sub/a.pdf")
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert list(find_files([tmp_path, tmp_path / "sub", tmp_path / "sub/a.pdf"])) == [tmp_path / "sub/a.pdf"]


def test_a_skipped_folder_is_searched_only_when_named(tmp_path):
    make(tmp_path, "out/a.pdf")
    assert list(find_files([tmp_path], [tmp_path / "out"])) == []
    assert list(find_files([tmp_path / "out"], [tmp_path / "out"])) == [tmp_path / "out/a.pdf"]


def test_only_subfolders_with_files_are_types(tmp_path):
    make(tmp_path, "bill/2024/a.pdf", "in%2Fout/b.pdf", "_review/c.pdf", "loose.pdf", "empty/Thumbs.db")
    assert type_folders(tmp_path) == {
        "bill": [tmp_path / "bill/2024/a.pdf"],
        "in/out": [tmp_path / "in%2Fout/b.pdf"],
    }
    with pytest.raises(UsageError, match="no subfolder"):
        type_folders(tmp_path / "bill/2024")
