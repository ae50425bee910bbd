"""rbir load, on folders as people have them."""

import os
import signal
import time

import pytest

import pictures
from client import DONE, FAILED, NO_CONNECTION, ORDINARY_RIGHTS, UNREADABLE, album, save


def row_versions(db):
    return dict(db.execute("SELECT path, (id, xmin)::text FROM images"))


def test_rows_and_indexes(rbir, tmp_path):
    picture = pictures.photo(1, (300, 200))
    files = {
        save(tmp_path / "a.JPG", pictures.oriented(picture, 6)),
        save(tmp_path / "deep/er/b.png", pictures.png(picture)),
        save(tmp_path / "webp.jpg", pictures.webp(picture)),
        save(tmp_path / ".no extension", pictures.gif(picture)),
    }
    assert rbir.run("load", tmp_path) == ("4 added, 0 updated, 0 unchanged, 0 unreadable\n", "")
    for file in files:
        *row, thumbnail, modified = rbir.db.execute(
            "SELECT sig = extract_signature(%(image)s),"
            " thumbnail = image_thumbnail(%(image)s, 128), file_sha256 = sha256(%(image)s),"
            " format = (image_info(%(image)s)).format, regions = extract_regions(%(image)s)"
            " AND subject_colors = subject_colors(%(image)s),"
            " copy_sig = extract_signature(%(image)s, 'copy'), width, height, file_size, data,"
            " thumbnail, modified_at FROM images WHERE path = %(path)s",
            {"image": file.read_bytes(), "path": str(file)},
        ).fetchone()
        assert row == [*[True] * 6, 300, 200, file.stat().st_size, None]
        assert pictures.decode(thumbnail).size == (128, 85)
        assert modified.timestamp() == pytest.approx(file.stat().st_mtime, abs=1e-5)
    indexes = rbir.db.execute(
        "SELECT substring(indexdef, 'skgraph (.*)') FROM pg_indexes WHERE indexdef ~ 'skgraph'"
    )
    assert {key for (key,) in indexes} == {
        "(sig)",
        "(copy_sig)",
        "(color_signature(sig))",
        "(subject_colors)",
    }


def test_only_new_and_changed_files_are_loaded_again(rbir, tmp_path):
    changed, disguised, _ = album(tmp_path, 3)
    save(disguised, pictures.oriented(pictures.photo(1), 1))
    rbir.run("load", tmp_path)
    before = row_versions(rbir.db)

    save(changed, 7)
    save(tmp_path / "new.jpg", 8)
    # Rotating by the EXIF tag keeps the size, and some tools put the time back.
    old, upright = disguised.stat(), b"\x01\x12\x00\x03\x00\x00\x00\x01\x00\x01"
    save(disguised, disguised.read_bytes().replace(upright, upright[:-1] + b"\x06"))
    os.utime(disguised, ns=(old.st_atime_ns, old.st_mtime_ns))

    assert rbir.run("load", tmp_path)[0] == "1 added, 2 updated, 1 unchanged, 0 unreadable\n"
    after = row_versions(rbir.db)
    assert {path for path in before if before[path] != after[path]} == {
        str(changed),
        str(disguised),
    }
    for file in (changed, disguised):
        assert rbir.json("search", file)[0]["distance"] == 0


def test_store(rbir, tmp_path):
    (file,) = album(tmp_path, 1)

    def stored():
        return rbir.db.execute("SELECT data FROM images").fetchall()

    rbir.run("load", tmp_path)
    rbir.run("load", "--store", tmp_path)
    assert stored() == [(file.read_bytes(),)]
    good = save(file, 5).read_bytes()
    rbir.run("load", tmp_path)
    assert stored() == [(good,)]
    save(file, good[:500])
    rbir.run("load", tmp_path, status=UNREADABLE)
    assert stored() == [(good,)]


def test_unreadable_images_are_named_and_other_files_are_not(rbir, tmp_path):
    photos = album(tmp_path, 3)
    whole = photos[0].read_bytes()
    reasons = {
        save(tmp_path / "cut.jpg", whole[: len(whole) // 2]): "cut short",
        save(tmp_path / "empty.png", b""): "empty",
        save(tmp_path / "404.JPEG", b"<html>not found</html>"): "not an image",
        save(tmp_path / "scan", b"8BPS\0\1"): "Photoshop",
        save(tmp_path / "huge.jpg", whole): "limit",
        save(tmp_path / "secret.jpg", whole): "Permission denied",
        save(tmp_path / "closed/a.jpg", whole).parent: "Permission denied",
        tmp_path / "dangling.jpg": "No such file",
    }
    os.truncate(tmp_path / "huge.jpg", 5 << 30)
    (tmp_path / "dangling.jpg").symlink_to("nowhere")
    (tmp_path / "secret.jpg").chmod(0)
    (tmp_path / "closed").chmod(0)
    save(tmp_path / ".DS_Store", b"\0\0\0\1Bud1")
    save(tmp_path / "._000.jpg", b"\0\5\x16\7\0\2\0\0Mac OS X")
    save(tmp_path / "000.jpg.xmp", b"<x:xmpmeta/>")
    save(tmp_path / "bill.pdf", b"%PDF-1.4")
    os.truncate(save(tmp_path / "film.mov", b"\0\0\0\x14ftypqt  \0\0\0\0qt  "), 50 << 30)
    os.mkfifo(tmp_path / "pipe.jpg")

    output, errors = rbir.run("load", tmp_path, prefix=ORDINARY_RIGHTS, status=UNREADABLE)
    (tmp_path / "closed").chmod(0o700)
    assert output == "3 added, 0 updated, 0 unchanged, 8 unreadable, 5 not images\n"
    said = dict(line.split(": ", 2)[1:] for line in errors.splitlines())
    assert said.keys() == {str(path) for path in reasons}
    for path, reason in reasons.items():
        assert reason in said[str(path)]
    assert rbir.loaded() == photos


def test_rows_of_missing_files_stay_until_pruned(rbir, tmp_path):
    gone, kept = album(tmp_path / "a", 2)
    (elsewhere,) = album(tmp_path / "ab", 1)
    (hidden,) = album(tmp_path / "a/closed", 1)
    rbir.run("load", tmp_path)
    gone.unlink()
    elsewhere.unlink()
    assert "1 gone (--prune" in rbir.run("load", tmp_path / "a")[0]
    assert len(rbir.loaded()) == 4
    hidden.parent.chmod(0)
    rbir.run("load", "--prune", tmp_path / "a", prefix=ORDINARY_RIGHTS, status=UNREADABLE)
    hidden.parent.chmod(0o700)
    assert rbir.loaded() == [kept, hidden, elsewhere]


def test_any_name(rbir, tmp_path):
    names = ["a b", "it's", '"q"', "été", "é", "\\x41", "-n", "%s", "a\nb", "\udcff\udce9"]
    long_folder = tmp_path.joinpath(*(os.urandom(120).hex() for _ in range(15)))
    files = sorted(save(folder / name, 1) for name in names for folder in (tmp_path, long_folder))
    rbir.run("load", tmp_path)
    assert rbir.run("load", tmp_path)[0].startswith("0 added, 0 updated, 20 unchanged")
    assert rbir.loaded() == files
    assert {f"{tmp_path}/été", f"{tmp_path}/\\xff\\xe9"} < row_versions(rbir.db).keys()


def test_a_file_has_one_row_however_it_is_reached(rbir, tmp_path):
    folder = tmp_path / "photos"
    photos = album(folder / "sub", 2) + album(tmp_path / "linked", 1)
    save(tmp_path / "not asked for.jpg", 9)
    links = {"up": "..", "here": ".", "self": "self", "to": "../linked", "a.jpg": "sub/000.jpg"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (tmp_path / "linked/back").symlink_to(folder)
    rbir.run("load", folder, folder / "sub", f"{folder}/")
    assert rbir.run("load", "../here/sub/..", cwd=folder / "sub")[0].startswith(
        "0 added, 0 updated"
    )
    assert rbir.loaded() == sorted(photos)


def test_missing_folder_changes_nothing(rbir, tmp_path):
    assert "No such file" in rbir.run("load", tmp_path / "typo", status=FAILED)[1]
    assert rbir.db.execute("SELECT to_regclass('images')").fetchone() == (None,)


def test_loads_at_once(rbir, tmp_path):
    rbir.db.execute("DROP EXTENSION rbir")
    photos = album(tmp_path, 30)
    for load in [rbir.start("load", tmp_path) for _ in range(4)]:
        assert (load.communicate()[1], load.returncode) == (b"", DONE)
    assert rbir.loaded() == photos
    indexes = rbir.db.execute("SELECT count(*) FROM pg_indexes WHERE tablename = 'images'")
    assert indexes.fetchone() == (7,)


@pytest.mark.parametrize("cause", ["killed", "disconnected"])
def test_interrupted_load_resumes(rbir, tmp_path, cause):
    db = rbir.db
    rbir.run("load", tmp_path)
    photos = [save(tmp_path / f"{number:03}", pictures.flat("red")) for number in range(400)]
    db.execute(
        "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " IF NEW.path >= TG_ARGV[0] THEN PERFORM pg_advisory_xact_lock_shared(1); END IF;"
        " RETURN NEW; END $$; SELECT pg_advisory_lock(1);"
        "CREATE TRIGGER stall BEFORE INSERT ON images FOR EACH ROW"
        f" EXECUTE FUNCTION stall('{photos[300]}')"
    )
    load = rbir.start("load", "--jobs", "2", tmp_path)
    stalled = "FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()"
    while db.execute(f"SELECT count(*) {stalled}").fetchone() == (0,):
        assert load.poll() is None
        time.sleep(0.01)
    if cause == "killed":
        load.kill()
    db.execute(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
        " WHERE application_name = 'rbir' AND datname = current_database()"
    )
    errors = load.communicate()[1]
    assert load.returncode == (-signal.SIGKILL if cause == "killed" else NO_CONNECTION)
    assert errors.count(b"lost the connection") == (cause == "disconnected")

    db.execute("SELECT pg_advisory_unlock(1)")
    done = len(rbir.loaded())
    assert 0 < done <= 300
    assert rbir.run("load", tmp_path)[0].startswith(f"{400 - done} added, 0 updated, {done} unch")
    assert rbir.loaded() == photos


def test_only_results_go_to_the_server(rbir, tmp_path):
    photo = save(tmp_path / "photos/a.jpg", pictures.jpeg(pictures.photo(1)) + bytes(1 << 20))
    for command in (["load", photo], ["search", photo], ["search", "--copies", photo]):
        assert 0 < len(rbir.sent_by(tmp_path, *command)) < 100_000
    assert len(rbir.sent_by(tmp_path, "load", "--store", photo)) > 1 << 20
