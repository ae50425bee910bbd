"""Files that move, vanish or lie where nobody keeps pictures."""

import os
import shutil

import pytest
from PIL import ImageEnhance

import pictures
from client import album, save

BINS = [
    "$RECYCLE.BIN/S-1-5-21/$R1.jpg",
    "$Recycle.Bin/a.jpg",
    "RECYCLER/a.jpg",
    ".Trash-1000/files/a.jpg",
    ".Trashes/501/a.jpg",
    "home/.Trash/a.jpg",
    "home/.local/share/Trash/files/a.jpg",
    "home/.cache/thumbnails/large/a.png",
    "DCIM/.thumbnails/a.jpg",
    "DCIM/.trashed-1700000000-a.jpg",
    "#recycle/a.jpg",
    "#snapshot/GMT-2024/a.jpg",
    "camera/@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg",
    "camera/.@__thumb/a.jpg",
    "@Recycle/a.jpg",
    "@Recently-Snapshot/a.jpg",
    ".snapshots/1/a.jpg",
    ".zfs/snapshot/daily/a.jpg",
    "share/trashbox/a.jpg",
    "share/.webaxs/thumbnail/a.jpg",
    "home/.cache/shotwell/thumbs/thumbs128/a.jpg",
    "timeshift/snapshots/2024-01-01/a.jpg",
    "phone/.sync/Archive/a.jpg",
    "nextcloud/appdata_oc1a2b3c/preview/1/a.jpg",
    "iPhoto Library.photolibrary/Thumbnails/a.jpg",
]


def test_bins_are_skipped_and_albums_like_them_are_not(rbir, tmp_path):
    albums = ["Trash/a.jpg", "Recycled/a.jpg", "snapshots/a.jpg", "thumbnails/a", "my#recycle/a"]
    photo = pictures.jpeg(pictures.flat("red"))
    kept = sorted(save(tmp_path / name, photo) for name in albums)
    for name in BINS:
        save(tmp_path / name, photo)
    (tmp_path / "link.jpg").symlink_to(BINS[0])
    assert f"{len(BINS) + 1} skipped" in rbir.run("load", tmp_path)[0]
    assert rbir.loaded() == kept
    rbir.run("load", tmp_path / "#recycle")
    assert len(rbir.loaded()) == len(kept) + 1


@pytest.mark.parametrize(
    ("globs", "left"),
    [
        (["*.png"], ["a/b/1.jpg", "a/2.jpg", "b/3.jpg"]),
        (["b"], ["a/2.jpg", "a/4.png"]),
        (["./a/b/", "4.*"], ["a/2.jpg", "b/3.jpg"]),
        (["*/b/*"], ["a/2.jpg", "a/4.png"]),
        (["{root}/b"], ["a/b/1.jpg", "a/2.jpg", "a/4.png"]),
    ],
)
def test_exclude(rbir, tmp_path, globs, left):
    for name in ("a/b/1.jpg", "a/2.jpg", "b/3.jpg", "a/4.png"):
        save(tmp_path / name, pictures.flat("red"))
    options = [f"--exclude={glob.format(root=tmp_path)}" for glob in globs]
    rbir.run("load", tmp_path, *options)
    assert rbir.loaded() == sorted(tmp_path / name for name in left)
    rbir.run("load", tmp_path)
    rbir.run("load", tmp_path, "--prune", *options)
    assert len(rbir.loaded()) == 4


class Library:
    """Each row remembers its first name, and shows whether its file was decoded again."""

    def __init__(self, rbir, root):
        self.rbir, self.root = rbir, root

    def fill(self, files):
        for name, content in files.items():
            save(self.root / name, content)
        self.rbir.run("load", self.root)
        self.rbir.db.execute(
            "ALTER TABLE images ADD was text; UPDATE images SET was = path, width = -1"
        )

    def move(self, *pairs):
        for old, new in pairs:
            (self.root / new).parent.mkdir(exist_ok=True)
            (self.root / old).rename(self.root / new)

    def origins(self, *arguments):
        """Loads, and returns for each name the first, with a star if it was decoded."""
        self.summary = self.rbir.run("load", *(arguments or [self.root]))[0]
        rows = self.rbir.db.execute("SELECT path, was, width FROM images")
        return {
            os.path.relpath(path, self.root): (os.path.relpath(was, self.root) if was else "")
            + "*" * (width > 0)
            for path, was, width in rows
        }


@pytest.fixture
def library(rbir, tmp_path):
    return Library(rbir, tmp_path)


def test_renamed_folder_and_files(library):
    library.fill({"old/a": 1, "old/b": 2, "old/same as b": 2, "c": 3, "d": 4, "e": 4})
    library.move(("old", "new"), ("c", "other/c2"), ("d", "z"), ("e", "y"))
    assert library.origins() == {
        "new/a": "old/a",
        "new/b": "old/b",
        "new/same as b": "old/same as b",
        "other/c2": "c",
        "z": "d",
        "y": "e",
    }
    assert library.summary == "0 added, 0 updated, 0 unchanged, 0 unreadable, 6 moved\n"
    library.origins()
    assert library.summary == "0 added, 0 updated, 6 unchanged, 0 unreadable\n"


def test_root_moved_to_another_disk(library):
    library.fill({"old/x/a": 1, "old/y/a": 1, "old/y/b": 1})
    shutil.copytree(library.root / "old", library.root / "new", copy_function=shutil.copy)
    shutil.rmtree(library.root / "old")
    origins = library.origins(library.root / "new")
    assert origins == {"new/x/a": "old/x/a", "new/y/a": "old/y/a", "new/y/b": "old/y/b"}


def test_files_that_trade_names(library):
    library.fill({"a": 1, "b": 2, "1": 3, "2": 4})
    library.move(("a", "t"), ("b", "a"), ("t", "b"), ("2", "3"), ("1", "2"))
    assert library.origins() == {"a": "b", "b": "a", "2": "1", "3": "2"}


def test_name_taken_again_by_another_photo_or_by_an_edit(library):
    library.fill({"inbox/1": 1, "edited": 2})
    library.move(("inbox/1", "album/1"), ("edited", "edited_original"))
    save(library.root / "inbox/1", 3)
    save(library.root / "edited", ImageEnhance.Contrast(pictures.photo(2, (192, 128))).enhance(1.2))
    assert library.origins() == {
        "album/1": "inbox/1",
        "inbox/1": "*",
        "edited": "edited*",
        "edited_original": "*",
    }


def test_file_moved_over_another(library):
    library.fill({"a": 1, "b": 2})
    library.move(("a", "b"))
    assert library.origins() == {"a": "a", "b": "b*"}


def test_series_renumbered_after_a_deletion(library):
    library.fill({"1": 1, "2": 2, "3": 3, "4": 4})
    db = library.rbir.db
    (deleted,) = db.execute("SELECT id FROM images ORDER BY path").fetchone()
    (library.root / "1").unlink()
    library.move(("2", "1"), ("3", "2"), ("4", "3"))
    moved = {"1": "2", "2": "3", "3": "4"}
    assert library.origins() == {**moved, f"1 (replaced, id {deleted})": "1"}
    library.rbir.run("load", "--prune", library.root)
    assert library.origins() == moved


def test_copies_links_and_touched_files_are_not_moves(library):
    library.fill({"a": 1, "b": 2})
    shutil.copy2(library.root / "a", library.root / "copy")
    os.link(library.root / "b", library.root / "link")
    (library.root / "a").touch()
    assert library.origins() == {"a": "a", "b": "b", "copy": "*", "link": "*"}


def test_other_picture_of_the_same_size_is_not_a_move(library):
    red, blue = (pictures.jpeg(pictures.flat(color)).ljust(2000) for color in ("red", "blue"))
    library.fill({"a/1": red})
    (library.root / "a/1").unlink()
    save(library.root / "b/1", blue)
    assert library.origins() == {"a/1": "a/1", "b/1": "*"}


@pytest.mark.parametrize("elsewhere", ["file_device = file_device + 1", "file_host = 'another'"])
def test_copy_does_not_take_the_row_of_an_absent_disk(library, elsewhere):
    library.fill({"backup/a": 1})
    library.rbir.db.execute(f"UPDATE images SET {elsewhere}")
    shutil.copytree(library.root / "backup", library.root / "home")
    shutil.rmtree(library.root / "backup")
    assert library.origins(library.root / "home") == {"backup/a": "backup/a", "home/a": "*"}


def test_search_marks_files_that_are_gone(rbir, tmp_path):
    query, gone = album(tmp_path / "photos", 2)
    rbir.run("load", tmp_path)
    gone.unlink()
    lines = rbir.run("search", query, "--html", tmp_path / "a.html")[0].splitlines()
    assert [line.split("\t")[1:] for line in lines] == [[str(query)], [str(gone), "gone"]]
    assert [hit.get("gone") for hit in rbir.json("search", query)] == [None, True]
    assert (tmp_path / "a.html").read_text().count("The file is gone") == 1

    # Of another machine's files, this one knows nothing.
    rbir.db.execute("UPDATE images SET file_host = 'another'")
    query = query.rename(tmp_path / "query.jpg")
    (tmp_path / "photos").rmdir()
    assert [hit.get("gone") for hit in rbir.json("search", query)] == [None, None]
