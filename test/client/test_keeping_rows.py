"""No mishap costs a row, and none stops the files after it from loading."""

import contextlib
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

import pictures
from client import (
    FAILED,
    ORDINARY_RIGHTS,
    UNREADABLE,
    album,
    converted,
    save,
    skip_unless_it_mounts,
    with_own_mounts,
)


def noted(rbir, folder):
    """Loads the folder, and gives each row a note of the user's own."""
    rbir.run("load", folder)
    rbir.db.execute("ALTER TABLE images ADD note text; UPDATE images SET note = 'of ' || path")
    return notes(rbir)


def notes(rbir):
    return rbir.db.execute("SELECT id, note, sig, thumbnail FROM images ORDER BY id").fetchall()


def found(rbir, *query):
    return sorted(Path(hit["path"]) for hit in rbir.json("search", *query))


@contextlib.contextmanager
def after_the_walk(rbir, *arguments):
    """Holds a load between listing the files and reading them."""
    with rbir.db.transaction():
        rbir.db.execute("LOCK images")
        load = rbir.start("load", *arguments)
        while not rbir.db.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
            assert load.poll() is None
            time.sleep(0.005)
        yield load
    try:
        load.errors = load.communicate(timeout=20)[1].decode()
    finally:
        load.kill()


@pytest.mark.parametrize("options", [[], ["--prune"]])
def test_folder_renamed_during_a_load(rbir, tmp_path, options):
    photos = album(tmp_path / "disk", 4)
    before = noted(rbir, tmp_path / "disk")
    for photo in photos:
        photo.touch()
    with after_the_walk(rbir, tmp_path / "disk", *options) as load:
        (tmp_path / "disk").rename(tmp_path / "away")
    assert load.returncode == UNREADABLE
    assert notes(rbir) == before
    (tmp_path / "away").rename(tmp_path / "disk")
    rbir.run("load", tmp_path / "disk")
    assert found(rbir, photos[0]) == photos


def forbid(path):
    path.chmod(0)


def overwrite(path):
    save(path, b"overwritten")


def close_folder(path):
    path.parent.chmod(0)


def make_fifo(path):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        (forbid, "Permission denied"),
        (close_folder, "Permission denied"),
        (overwrite, "not an image"),
        (make_fifo, "not a regular file"),
    ],
)
def test_unreadable_file_is_marked_until_it_is_mended(rbir, tmp_path, mishap, reason):
    hurt, *whole = (save(tmp_path / name, 1) for name in ("a/1.jpg", "b/1.jpg", "b/2.jpg"))
    before = noted(rbir, tmp_path)
    mishap(hurt)
    for _ in range(2):
        errors = rbir.run("load", "--prune", tmp_path, prefix=ORDINARY_RIGHTS, status=UNREADABLE)[1]
        assert reason in errors
    hurt.parent.chmod(0o700)
    assert notes(rbir) == before
    marked = rbir.db.execute("SELECT path FROM images WHERE problem ~ %s", [reason])
    assert marked.fetchall() == [(str(hurt),)]
    for query in ([whole[0]], [whole[0], "--copies"], ["--color", "ff0000"]):
        assert found(rbir, *query) == whole
    assert str(hurt) not in rbir.run("duplicates")[0]

    hurt.unlink()
    save(hurt, 1)
    rbir.run("load", tmp_path)
    assert notes(rbir) == before
    assert found(rbir, hurt) == [hurt, *whole]


@pytest.mark.parametrize(
    ("decoder", "reason"),
    [(None, "cannot run"), ("kill -SEGV $$", "died"), ("echo half an answer", "failed")],
)
def test_missing_or_crashing_decoder(rbir, tmp_path, decoder, reason):
    folder = tmp_path / "photos"
    photo = save(folder / "a.avif", converted(pictures.png(pictures.photo(1, (96, 64))), "avif"))
    before = noted(rbir, folder)
    program = shutil.copy(shutil.which("rbir"), tmp_path)
    if decoder:
        save(tmp_path / "rbir-decode", f"#!/bin/sh\n{decoder}\n".encode()).chmod(0o755)
    save(photo, converted(pictures.png(pictures.photo(2, (96, 64))), "avif"))
    later = save(folder / "z.jpg", 3)
    assert reason in rbir.run("load", folder, executable=program, status=UNREADABLE)[1]
    assert notes(rbir)[0] == before[0]
    assert found(rbir, later) == [later]


def test_file_that_becomes_a_fifo_during_a_load(rbir, tmp_path):
    (known,) = album(tmp_path, 1)
    rbir.run("load", tmp_path)
    known.touch()
    new, nameless, later = (save(tmp_path / name, 2) for name in ("a.jpg", "b", "z.jpg"))
    with after_the_walk(rbir, tmp_path) as load:
        for path in (known, new, nameless):
            make_fifo(path)
    assert load.errors.count("not a regular file") == 2
    assert rbir.loaded() == [known, later]


def test_rows_of_another_machine_are_pruned_only_on_a_share(rbir, tmp_path):
    theirs = album(tmp_path, 2)
    rbir.run("load", tmp_path)
    rbir.db.execute("UPDATE images SET file_host = 'another'")
    theirs[0].unlink()
    rbir.run("load", "--prune", tmp_path)
    assert rbir.loaded() == theirs[1:]

    theirs[1].unlink()
    ours = save(tmp_path / "ours.jpg", 5)
    assert "another machine" in rbir.run("load", "--prune", tmp_path, status=FAILED)[1]
    assert rbir.loaded() == [theirs[1], ours]


def test_a_namesake_or_a_copy_does_not_take_the_row_of_another_machine(rbir, tmp_path):
    theirs = album(tmp_path / "photos", 2)
    before = noted(rbir, tmp_path / "photos")
    rbir.db.execute("UPDATE images SET file_host = 'another', file_device = -1, file_inode = id")
    copy = Path(shutil.copy(theirs[1], tmp_path / "photos/copy.jpg"))
    theirs[1].unlink()
    save(theirs[0], 7)
    errors = rbir.run("load", tmp_path / "photos", status=UNREADABLE)[1]
    assert f"{theirs[0]}: another machine" in errors
    assert notes(rbir)[:2] == before
    assert rbir.loaded() == sorted([*theirs, copy])
    assert "1 updated" in rbir.run("load", "--force", tmp_path / "photos")[0]


def test_namesakes_of_equal_size_are_no_copy_of_the_library(rbir, tmp_path):
    """Uncompressed scans all have one size."""
    scans = [tmp_path / f"scan{number}.bmp" for number in range(2)]
    for scan, color in zip(scans, ["red", "green"], strict=True):
        Image.new("RGB", (64, 64), color).save(scan)
    before = noted(rbir, tmp_path)
    rbir.db.execute("UPDATE images SET file_host = 'another', file_device = -1, file_inode = id")
    for scan in scans:
        Image.new("RGB", (64, 64), "blue").save(scan)
    assert rbir.run("load", tmp_path, status=UNREADABLE)[1].count("another machine") == 2
    assert notes(rbir) == before


def replace(path, seed):
    """As editors and downloads do, which gives the path another inode."""
    save(path.with_name("new"), seed).rename(path)


def test_library_copied_to_a_new_computer_and_edited_there(rbir, tmp_path):
    edited, *others = album(tmp_path, 3)
    before = noted(rbir, tmp_path)
    rbir.db.execute("UPDATE images SET file_host = 'old', file_device = -1, file_inode = id")
    for photo in others:
        replace(photo, photo.read_bytes())
    replace(edited, 7)
    assert "0 added, 3 updated" in rbir.run("load", tmp_path)[0]
    assert [old == new for old, new in zip(before, notes(rbir), strict=True)].count(False) == 1


def test_only_file_replaced_between_two_containers(rbir, tmp_path):
    (photo,) = album(tmp_path, 1)
    rbir.run("load", tmp_path)
    rbir.db.execute("UPDATE images SET file_host = '3f2a9c1b7d40'")
    replace(photo, 7)
    assert "0 added, 1 updated" in rbir.run("load", tmp_path)[0]


def test_files_that_trade_names_during_a_load_keep_their_rows(rbir, tmp_path):
    first, second = album(tmp_path, 2)
    before = noted(rbir, tmp_path)
    for file in (first, second):
        os.utime(file, (10**9, 10**9))
    with after_the_walk(rbir, tmp_path):
        first.rename(tmp_path / "aside")
        second.rename(first)
        (tmp_path / "aside").rename(second)
    assert notes(rbir) == before
    assert "2 moved" in rbir.run("load", tmp_path)[0]
    assert notes(rbir) == before


def test_file_too_large_for_the_server(rbir, tmp_path):
    rbir.run("load", tmp_path)
    rbir.db.execute(
        "CREATE FUNCTION starve() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " IF length(NEW.data) > 100000 THEN RAISE out_of_memory; END IF; RETURN NEW; END $$;"
        "CREATE TRIGGER starve BEFORE INSERT ON images FOR EACH ROW EXECUTE FUNCTION starve()"
    )
    photos = album(tmp_path, 4)
    large = save(tmp_path / "001 large.jpg", photos[0].read_bytes() + bytes(100000))
    assert str(large) in rbir.run("load", "--store", tmp_path, status=UNREADABLE)[1]
    assert rbir.loaded() == photos


def empty_the_root(root):
    shutil.rmtree(root / "disk")
    (root / "top.jpg").unlink()
    save(root / "NOT MOUNTED.txt", b"")
    return root


def unmount_a_folder(root):
    (root / "disk").rename(root.parent / "away")
    (root / "disk").mkdir()
    return root / "disk"


def mount_another_disk(root):
    save(unmount_a_folder(root) / "other.jpg", 9)
    return root / "disk"


@pytest.mark.parametrize("mishap", [empty_the_root, unmount_a_folder, mount_another_disk])
def test_pruning_a_missing_disk_is_refused(rbir, tmp_path, mishap):
    root = tmp_path / "mnt"
    photos = [*album(root / "disk/2024", 2), save(root / "top.jpg", 5)]
    rbir.run("load", root)
    folder = mishap(root)
    if mishap != empty_the_root and subprocess.check_output(["stat", "-c%W", folder]) == b"0\n":
        pytest.skip("this file system does not say when a folder was made")
    errors = rbir.run("load", "--prune", root, status=FAILED)[1]
    assert all(words in errors for words in (f"{folder} is", "not mounted", "--force"))
    assert set(rbir.loaded()) >= set(photos)
    rbir.run("load", "--prune", "--force", root)
    assert rbir.loaded() == sorted(root.rglob("*.jpg"))


def test_pruning_is_refused_where_the_mount_point_has_gone_too(rbir, tmp_path):
    album(tmp_path / "media/stick", 2)
    save(tmp_path / "media/here.jpg", 5)
    rbir.run("load", tmp_path)
    rbir.db.execute("UPDATE images SET file_device = file_device + 1 WHERE path ~ '/stick/'")
    shutil.rmtree(tmp_path / "media/stick")
    assert "file system" in rbir.run("load", "--prune", tmp_path, status=FAILED)[1]
    assert len(rbir.loaded()) == 3


def with_uuid(folder, uuid):
    """A prefix for a command whose own /dev has the folder's device under this UUID."""
    device = folder.stat().st_dev
    return with_own_mounts(
        "mount -t tmpfs none /dev",
        "mkdir -p /dev/disk/by-uuid",
        f"mknod -m 0 /dev/stick b {os.major(device)} {os.minor(device)}",
        f"ln -s ../../stick /dev/disk/by-uuid/{uuid}",
    )


def test_disks_that_take_turns_under_one_device_number(rbir, tmp_path):
    first, second = with_uuid(tmp_path, "1111-AAAA"), with_uuid(tmp_path, "2222-BBBB")
    skip_unless_it_mounts(first)
    gone = save(tmp_path / "a.jpg", 1)
    rbir.run("load", tmp_path, prefix=first)
    gone.unlink()
    here = save(tmp_path / "b.jpg", 2)
    assert "file system" in rbir.run("load", "--prune", tmp_path, prefix=second, status=FAILED)[1]
    assert rbir.loaded() == [gone, here]
    rbir.db.execute("DELETE FROM images WHERE path ~ 'b.jpg$'")
    assert "1 pruned" in rbir.run("load", "--prune", tmp_path, prefix=first)[0]


def test_deleted_files_are_pruned_without_insisting(rbir, tmp_path):
    kept, single, emptied, _ = (
        save(tmp_path / name, seed) for seed, name in enumerate(["a", "b", "c/1", "d/e/1"])
    )
    rbir.run("load", tmp_path)
    # As after a restart, which may number the disks anew.
    rbir.db.execute("UPDATE images SET file_device = file_device + 1")
    single.unlink()
    emptied.unlink()
    shutil.rmtree(tmp_path / "d")
    assert "3 pruned" in rbir.run("load", "--prune", tmp_path)[0]
    assert rbir.loaded() == [kept]
