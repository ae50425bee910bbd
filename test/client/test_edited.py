"""What rbir duplicates --edited finds, and which picture it puts first."""

import os
import random

from PIL import Image, ImageDraw, ImageOps

import pictures
from client import save


def side_by_side(picture):
    both = ImageOps.expand(picture, (0, 0, picture.width // 2, 0))
    both.paste(pictures.photo(99, picture.size), (picture.width, 0))
    return both


EDITS = {
    "framed": lambda picture: ImageOps.expand(picture, 40, "white"),
    "with bars": lambda picture: ImageOps.expand(picture, (0, 60), "black"),
    "mirrored above a bar": lambda p: ImageOps.expand(ImageOps.mirror(p), (0, 0, 0, 50), "white"),
    "in a collage": side_by_side,
    "gray": lambda picture: picture.convert("L"),
    "cropped": lambda picture: picture.crop((60, 40, 330, 220)).resize((540, 360)),
}


def first_names(rbir):
    groups = rbir.json("duplicates", "--edited")
    return [(group[0]["path"].rsplit("/", 1)[1], len(group)) for group in groups]


def test_the_original_comes_before_older_and_larger_edits(rbir, tmp_path):
    expected = []
    for seed, edits in enumerate([*([name] for name in EDITS), ["framed", "gray", "cropped"]], 1):
        photo = pictures.photo(seed)
        save(tmp_path / f"{seed}/original", photo)
        for name in edits:
            os.utime(save(tmp_path / f"{seed}/{name}", EDITS[name](photo)), (10**9, 10**9))
        expected.append(("original", 1 + len(edits)))
    rbir.run("load", tmp_path)
    assert first_names(rbir) == expected


def test_a_photo_with_exif_stays_before_the_picture_cut_from_it(rbir, tmp_path):
    painting = pictures.photo(1)
    save(tmp_path / "on the wall", pictures.oriented(EDITS["framed"](painting), 1))
    save(tmp_path / "cut out", painting)
    rbir.run("load", tmp_path)
    assert first_names(rbir) == [("on the wall", 2)]


def test_groups_are_those_that_the_server_matches(rbir, tmp_path):
    """There are more pictures than the client indexes at first, and originals on both sides."""
    for seed in range(24):
        photo = pictures.photo(seed, (288, 192))
        os.utime(save(tmp_path / f"{seed}", photo), (10**9, 10**9))
        save(tmp_path / f"{seed} gray", photo.convert("L"))
    rbir.run("load", tmp_path)
    expected = rbir.db.execute(
        "SELECT a.id, b.id FROM images a, images b"
        " WHERE a.regions && b.regions AND a.modified_at < b.modified_at"
        "  AND b.path = a.path || ' gray' ORDER BY a.path_bytes"
    ).fetchall()
    assert len(expected) > 20
    for jobs in "13":
        groups = rbir.json("duplicates", "--edited", "--jobs", jobs)
        assert [tuple(member["id"] for member in group) for group in groups] == expected


def test_a_framed_page_among_too_many_to_match_them_all(rbir, tmp_path):
    """The others lie in a recycle bin, and so do not look for edits themselves."""
    dice = random.Random(1)
    for number in range(250):
        page = Image.new("L", (150, 170), "white")
        lines = ("".join(dice.choices("aeilnost  ", k=22)) for _ in range(11))
        ImageDraw.Draw(page).text((8, 4), "\n".join(lines))
        save(tmp_path / f"#recycle/{number}", page := page.resize((300, 340)))
    (tmp_path / "#recycle/249").rename(tmp_path / "page")
    save(tmp_path / "#recycle/framed", ImageOps.expand(page, 30, "gray"))
    rbir.run("load", tmp_path / "page", tmp_path / "#recycle")
    assert first_names(rbir) == [("page", 2)]
