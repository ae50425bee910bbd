"""Runs the examples of docs/pdq.md, animations.md and object-storage.md, taken from the pages."""

import hashlib
import re
import subprocess

import pytest
from PIL import Image

import pictures
from client import Client, save
from test_recipes import examples_of

CAT = pictures.photo(100)
BEHIND_BLANK = pictures.animation([pictures.flat("white", CAT.size), CAT], "GIF")


def psql(db, folder, *examples):
    """The tables are too small for the planner to want the index by itself."""
    command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", db.info.dbname]
    script = "\n".join(["SET enable_seqscan = off;", *examples])
    return subprocess.check_output(command, input=script, cwd=folder, text=True).splitlines()


def plan_of(db, folder, *examples):
    *before, last = "\n\n".join(examples).strip().split("\n\n")
    return "\n".join(psql(db, folder, *before, f"EXPLAIN {last}"))


@pytest.fixture
def banned(db, tmp_path):
    """The cat, a stranger, a blank picture and random hashes, in a list as Windows saves it."""
    files = map(pictures.png, (CAT, pictures.photo(1), pictures.flat("white")))
    query = "SELECT upper(substr(extract_signature(%b, 'pdq')::text, 5))"
    lines = [db.execute(query, [file]).fetchone()[0] for file in files]
    lines += [hashlib.sha256(b"%d" % number).hexdigest() for number in range(3000)]
    (tmp_path / "hashes.txt").write_text("\r\n".join([*lines, "", ""]))
    psql(db, tmp_path, *examples_of("pdq.md")["A partner's list"])


def test_checking_an_upload_against_pdq_hashes(db, tmp_path, banned):
    (check,) = examples_of("pdq.md")["Checking an upload"]
    for picture, ids in (
        (CAT.transpose(Image.ROTATE_90).resize((200, 300)), ["1"]),
        (pictures.photo(2), []),
        (pictures.flat("black"), []),
    ):
        save(tmp_path / "upload.jpg", picture)
        assert [row.split("|")[0] for row in psql(db, tmp_path, check)] == ids
    save(tmp_path / "upload.jpg", CAT)
    assert re.search("Index Cond: .*<~", plan_of(db, tmp_path, check))


def test_a_picture_behind_a_blank_frame_is_found(db, tmp_path, banned):
    examples = examples_of("animations.md")
    by_hash, by_regions = examples["Checking every upload"]
    upload = by_hash.splitlines()[0]
    save(tmp_path / "upload.gif", BEHIND_BLANK)
    psql(db, tmp_path, *examples_of("recipes.md")["The table"])
    for file in (pictures.jpeg(pictures.photo(1)), pictures.jpeg(CAT), BEHIND_BLANK):
        db.execute("INSERT INTO images (data) VALUES (%s)", [file])
    assert psql(db, tmp_path, by_hash) == ["2|1"]
    assert psql(db, tmp_path, upload, by_regions) == ["2|2"]
    assert re.search("Index Cond: .*<~", plan_of(db, tmp_path, by_hash))
    assert re.search("Index Cond: .*&&", plan_of(db, tmp_path, upload, by_regions))

    psql(db, tmp_path, *examples["Finding stored animations by any frame"])
    nearest = (
        "SELECT image, frame FROM frames ORDER BY sig <-> (SELECT sig FROM images WHERE id = 2)"
    )
    assert db.execute(nearest).fetchall() == [(3, 2), (3, 1)]


STORAGE = examples_of("object-storage.md")


def test_the_upload_check_of_object_storage(db, tmp_path):
    psql(db, tmp_path, *STORAGE["The table"])
    application = {}
    exec(*STORAGE["The upload check"], application)
    upload, cat = application["upload"], pictures.jpeg(CAT)
    assert upload(db, 7, "7/cat", cat) == upload(db, 7, "7/again", BEHIND_BLANK) == []
    assert upload(db, 8, "8/own", pictures.jpeg(pictures.photo(1))) == []
    assert upload(db, 8, "8/crop", pictures.jpeg(CAT.crop((40, 30, 330, 240)))) == ["7/cat"]
    assert upload(db, 8, "8/hidden", BEHIND_BLANK) == ["7/cat"]
    with pytest.raises(ValueError, match="cut short"):
        upload(db, 8, "8/cut", cat[:999])
    rows = db.execute("SELECT key, sig = extract_signature(%b) FROM photos ORDER BY key", [cat])
    assert rows.fetchall() == [("7/again", False), ("7/cat", True), ("8/own", False)]


def test_the_backfill_and_more_like_this(db, tmp_path):
    psql(db, tmp_path, *STORAGE["The table"])
    files = {f"{7 + seed % 2}/photo\t{seed}.jpg": seed for seed in range(30)} | {"7/cat.jpg": 1}
    for key, content in (files | {"7/notes.txt": b"no image"}).items():
        save(tmp_path / "bucket" / key, content)
    for _ in range(2):
        command = ["sh", "-c", *STORAGE["A backfill"]]
        subprocess.run(command, cwd=tmp_path, env=Client(db).environment, check=True)
    assert {key for (key,) in db.execute("SELECT key FROM photos")} == files.keys()

    (example,) = STORAGE["More like this, within a tenant"]
    distances = db.execute(
        "SELECT key, emd(sig, extract_signature(%b)) FROM photos WHERE key LIKE '7/photo%%'",
        [(tmp_path / "bucket/7/cat.jpg").read_bytes()],
    )
    distances = dict(distances.fetchall())
    assert [distances[key] for key in psql(db, tmp_path, example)] == sorted(distances.values())[
        :10
    ]
    assert re.search("Order By: .*<->", plan_of(db, tmp_path, example))
