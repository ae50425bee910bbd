"""rbir search."""

import base64
import os
import subprocess

import pytest
from PIL import ImageOps

import pictures
from client import FAILED, UNREADABLE, USAGE, Client, album, save


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("photos")


@pytest.fixture(scope="module")
def library(module_db, folder):
    album(folder, 30)
    save(folder / "red.png", pictures.png(pictures.flat("#c0392b")))
    for name, share in (("mostly blue", 70), ("mostly yellow", 30)):
        flag = pictures.flat("yellow", (100, 100))
        flag.paste("blue", (0, 0, share, 100))
        save(folder / name, flag)
    client = Client(module_db)
    client.run("load", folder)
    return client


def test_prints_what_sorting_every_row_gives(library, tmp_path):
    query = save(tmp_path / "query.jpg", 100)
    rows = library.db.execute(
        "SELECT emd(sig, extract_signature(%s)), path FROM images", [query.read_bytes()]
    )
    nearest = sorted(rows)
    lines = [f"{distance:.6f}\t{path}" for distance, path in nearest]
    assert library.run("search", query)[0].splitlines() == lines[:10]
    assert library.run("search", query, "--limit", "3")[0].splitlines() == lines[:3]
    hits = library.json("search", query, "--limit", "1000")
    assert [(hit["distance"], hit["path"]) for hit in hits] == nearest


def test_json(library, folder):
    photo = folder / "004.jpg"
    (hit,) = library.json("search", photo, "-n1")
    (number,) = library.db.execute("SELECT id FROM images WHERE path = %s", [str(photo)]).fetchone()
    assert hit.pop("box").keys() == hit.pop("query_box").keys() == {"x", "y", "width", "height"}
    assert hit.pop("matches") > 20
    assert hit == {
        "mirrored": False,
        "id": number,
        "path": str(photo),
        "width": 192,
        "height": 128,
        "file_size": photo.stat().st_size,
        "distance": 0,
    }


def test_query_from_a_pipe(library, folder):
    with subprocess.Popen(["cat", folder / "004.jpg"], stdout=subprocess.PIPE) as source:
        output = library.run("search", "/dev/stdin", stdin=source.stdout)[0]
    assert output.startswith(f"0.000000\t{folder}/004.jpg\n")


@pytest.mark.parametrize(
    ("colors", "name"),
    [
        (["#C0392B"], "red.png"),
        (["c0392b"], "red.png"),
        (["#0000ff:70", "#ffff00:30"], "mostly blue"),
        (["#0000ff:.3", "#ffff00:.7"], "mostly yellow"),
    ],
)
def test_color(library, folder, colors, name):
    hits = library.json("search", *(f"--color={color}" for color in colors))
    assert hits[0]["path"] == str(folder / name)


def test_color_of_the_subject_and_its_least_share(rbir, tmp_path):
    for name, color, scale in (("small", "#d02020", 0.2), ("large", "#ce6b29", 1)):
        save(tmp_path / name, pictures.shirt(pictures.flat("white", (200, 200)), color, scale))
    rbir.run("load", tmp_path)

    def found(*options):
        return [hit["path"][-5:] for hit in rbir.json("search", "--color=d02020", *options)]

    assert found() == ["large", "small"]
    assert found("--subject") == ["small", "large"]
    assert found("--at-least=1") == found("--subject", "--at-least=90") == ["small"]
    assert found("--at-least=10") == found("--color=ce6b29", "--at-least=1") == []


def test_region(library, folder, tmp_path):
    collage = pictures.photo(5, (900, 600))
    collage.paste(pictures.decode((folder / "007.jpg").read_bytes()), (500, 300))
    query = save(tmp_path / "collage.jpg", collage)
    assert library.json("search", query)[0]["path"] == str(folder / "005.jpg")
    hits = library.json("search", query, "--region", "500,300,192,128")
    assert hits[0]["path"] == str(folder / "007.jpg")
    assert "outside" in library.run("search", query, "--region=900,0,9,9", status=FAILED)[1]


def test_copies(library, folder, tmp_path):
    original = pictures.decode((folder / "003.jpg").read_bytes())
    for edited in (
        ImageOps.mirror(original),
        original.resize((150, 150)),
        ImageOps.crop(original, 9),
    ):
        (hit,) = library.json("search", "--copies", save(tmp_path / "edited.jpg", edited))
        assert hit["path"] == str(folder / "003.jpg")
        assert 0.8 < hit["correlation"] <= 1
    for stranger in (100, pictures.flat("green")):
        assert library.run("search", "--copies", save(tmp_path / "other.jpg", stranger))[0] == ""


def test_every_copy_unless_limited(rbir, tmp_path):
    copies = [save(tmp_path / f"{number}.jpg", 1) for number in range(12)]
    rbir.run("load", tmp_path)
    assert len(rbir.json("search", "--copies", copies[0])) == 12
    assert len(rbir.json("search", "--copies", copies[0], "--limit", "5")) == 5


@pytest.mark.parametrize("options", [[], ["--copies"], ["--region", "0,0,9,9"]])
def test_unreadable_query(library, tmp_path, options):
    cut = save(tmp_path / "cut.jpg", pictures.jpeg(pictures.photo(1))[:2000])
    reasons = {cut: "cut short", tmp_path / "absent": "No such file", tmp_path: "Is a directory"}
    for path, reason in reasons.items():
        errors = library.run("search", path, *options, status=UNREADABLE)[1]
        assert errors.startswith(f"rbir: {path}: ")
        assert reason in errors


def test_page_does_not_overwrite_an_image(library, folder, tmp_path):
    photo = save(tmp_path / "mine.jpg", 1)
    before = photo.read_bytes()
    library.run("search", "--html", photo, folder / "000.jpg", status=USAGE)
    assert photo.read_bytes() == before
    output, errors = library.run("search", photo, "--html", tmp_path / "no/a.html", status=FAILED)
    assert not output
    assert "No such file" in errors


def test_odd_names_can_be_told_from_the_output(rbir, tmp_path):
    names = ['it\'s "plain" \\n é', "not utf-8 \udcff", "two\nlines' \\ \udcff", "\x1b[2J\x9b"]
    files = sorted(save(tmp_path / name, 1) for name in names)
    rbir.run("load", tmp_path)

    def unquoted(text):
        if text.startswith("/"):
            return text
        assert text.isascii() and text.isprintable()
        return os.fsdecode(subprocess.check_output(["bash", "-c", f"printf %s {text}"]))

    def exact(hit):
        encoded = hit.get("path_base64")
        return os.fsdecode(base64.b64decode(encoded)) if encoded else hit["path"]

    lines = rbir.run("search", files[0])[0].split("\n")[:-1]
    assert [unquoted(line.split("\t")[1]) for line in lines] == [str(file) for file in files]
    assert [exact(hit) for hit in rbir.json("search", files[0])] == [str(file) for file in files]
