"""rbir sign, against the SQL functions."""

import base64
import json
import os
import socket
import subprocess

import pytest

import pictures
from client import FAILED, UNREADABLE, Client, converted, save

OPTIONS = ["--scheme=photo,copy,color,paper,pdq", "--regions", "--region-query"]
OPTIONS += ["--variants=copy", "--variants=pdq", "--subject-colors", "--pdq-quality"]
IN_SQL = {
    **{name: f"extract_signature(file, '{name}')" for name in OPTIONS[0][9:].split(",")},
    "regions": "extract_regions(file)",
    "region_query": "region_query(file)",
    "copy_variants": "ARRAY(SELECT copy_variants(file))",
    "pdq_variants": "ARRAY(SELECT pdq_variants(file))",
    "subject_colors": "subject_colors(file)",
    "pdq_quality": "pdq_quality(file)",
}
PHOTO = pictures.photo(1, (192, 128))


@pytest.fixture(scope="module")
def rbir(module_db):
    """It cannot reach a server."""
    client = Client(module_db)
    client.environment["PGHOST"] = "/nonexistent"
    return client


def in_sql(db, file):
    columns = ", ".join(f"{call} AS {name}" for name, call in IN_SQL.items())
    query = f"SELECT to_json(v) FROM (SELECT {columns} FROM (SELECT %b::bytea) f (file)) v"
    return db.execute(query, [file]).fetchone()[0]


def signature(db, file):
    return db.execute("SELECT extract_signature(%b)", [file]).fetchone()[0]


def test_every_value_is_the_servers(rbir, tmp_path):
    files = [
        pictures.oriented(pictures.photo(2, (1100, 700)), 6),
        pictures.png(pictures.cutout(3)),
        pictures.webp(PHOTO),
        pictures.animation([PHOTO, PHOTO.rotate(90)], "GIF"),
        pictures.encode(PHOTO, "TIFF"),
        pictures.png(pictures.flat("red", (1, 1))),
    ]
    paths = [save(tmp_path / str(number), file) for number, file in enumerate(files)]
    expected = [{"path": str(path), **in_sql(rbir.db, path.read_bytes())} for path in paths]
    assert rbir.json("sign", *OPTIONS, *paths) == expected


def test_formats_that_only_the_client_reads(rbir, tmp_path):
    png = pictures.png(PHOTO)
    for file in (pictures.encode(PHOTO, "BMP"), converted(png, "jxl", "--distance", "0")):
        with save(tmp_path / "file", file).open("rb") as stream:
            output, _ = rbir.run("sign", "--json", *OPTIONS, stdin=stream)
        assert json.loads(output) == [in_sql(rbir.db, png)]


def test_lines_keep_the_order_of_the_files_and_pass_over_unreadable_ones(rbir, tmp_path):
    large = save(tmp_path / "large", pictures.png(pictures.photo(0, (1200, 900))))
    paths = [large, *(save(tmp_path / f"{seed}.jpg", seed) for seed in range(20))]
    bad = [save(tmp_path / "cut", paths[1].read_bytes()[:700]), tmp_path / "missing", tmp_path]
    output, errors = rbir.run("sign", "-j4", bad[0], *paths, *bad[1:], status=UNREADABLE)
    assert output == "".join(f"{signature(rbir.db, p.read_bytes())}\t{p}\n" for p in paths)
    assert all(f"{path}: " in errors for path in bad)
    assert json.loads(rbir.run("sign", "--json", *bad, status=UNREADABLE)[0]) == []
    assert len(json.loads(rbir.run("sign", "--json", *bad, *paths, status=UNREADABLE)[0])) == 21


def test_standard_input_may_be_a_pipe_or_a_socket(rbir):
    file = pictures.jpeg(PHOTO)
    expected = signature(rbir.db, file)
    piped = rbir.start("sign", stdin=subprocess.PIPE).communicate(file)
    assert piped == (f"{expected}\n".encode(), b"")
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(file)
        ours.shutdown(socket.SHUT_WR)
        assert rbir.run("sign", "-", stdin=theirs)[0] == f"{expected}\t-\n"
    assert "empty" in rbir.run("sign", status=UNREADABLE)[1]


def test_any_name_survives_copy_and_json(rbir, tmp_path):
    names = ["tab\tand\nline\r", "back\\slash", "\\N", "\\.", "é \"'", os.fsdecode(b"\xff")]
    for name in names:
        save(tmp_path / name, 1)
    options = ["--scheme=photo", "--variants=pdq", "--regions", "--pdq-quality"]
    rbir.db.execute(
        "CREATE TABLE t (path text, s bitsignature, v bitsignature[], r regionset, q int)"
    )
    with rbir.db.cursor().copy("COPY t FROM STDIN") as copy:
        copy.write(rbir.run("sign", "--copy", *options, *names, cwd=tmp_path)[0])
    rows = rbir.db.execute("SELECT path, s, v::text[], r, q FROM t").fetchall()
    objects = json.loads(rbir.run("sign", "--json", *options, *names, cwd=tmp_path)[0])
    assert base64.b64decode(objects[-1].pop("path_base64")) == b"\xff"
    assert rows == [tuple(each.values()) for each in objects]
    assert [row[0] for row in rows] == [*names[:-1], "\\xff"]
    assert rbir.run("sign", names[0], cwd=tmp_path)[0].count("\n") == 1


def test_frames_are_those_of_sample_frames(rbir, tmp_path):
    file = pictures.animation([pictures.photo(seed, (96, 64)) for seed in range(9)], "GIF")
    for content, count in ((file, 4), (pictures.jpeg(PHOTO), 1)):
        rows = rbir.json("sign", "--frames=4", save(tmp_path / "file", content))
        expected = rbir.db.execute(
            "SELECT frame, extract_signature(picture) FROM sample_frames(%b, 4)", [content]
        )
        assert [(row["frame"], row["photo"]) for row in rows] == expected.fetchall()
        assert len(rows) == count


def test_frames_that_cannot_be_read_are_not_passed_over(rbir, tmp_path):
    frames = [PHOTO, PHOTO.rotate(90)]
    cut = save(tmp_path / "cut", pictures.animation(frames, "GIF")[:-500])
    jxl = save(tmp_path / "jxl", converted(pictures.animation(frames, "PNG"), "jxl"))
    output, errors = rbir.run("sign", "--frames=9", cut, jxl, status=UNREADABLE)
    assert (output, "cut short" in errors, "several frames" in errors) == ("", True, True)


def test_a_full_disk_is_a_failure(rbir, tmp_path):
    with (tmp_path / "output").open("w") as output:
        path = save(tmp_path / "a.jpg", 1)
        _, errors = rbir.run(
            "sign",
            "--regions",
            *[path] * 9,
            prefix=["prlimit", "--fsize=100"],
            stdout=output,
            status=FAILED,
        )
    assert "cannot write" in errors
