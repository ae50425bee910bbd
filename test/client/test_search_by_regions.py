"""rbir search for parts: crops, screenshots, logos and other views."""

from pathlib import Path

import pytest
from PIL import ImageChops, ImageOps
from selenium.webdriver.common.by import By

import pictures
from client import Client, save

SIZE = (480, 360)
ORIGINAL = pictures.photo(1, SIZE)
LOGO = pictures.photo(50, (600, 400)).resize((150, 100))
LOGO_BOX = (310, 240, 460, 340)


def pasted(ground, picture, corner):
    ground = ground.copy()
    ground.paste(picture, corner)
    return ground


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("photos")


@pytest.fixture(scope="module")
def library(module_db, folder):
    files = {f"stranger {seed}": pictures.photo(seed, SIZE) for seed in range(2, 12)} | {
        "original": ORIGINAL,
        "crop": ORIGINAL.crop((200, 130, 480, 360)),
        "screenshot": pasted(pictures.flat("white", (520, 1000)), ORIGINAL, (20, 500)),
        "marked 1": pasted(pictures.photo(20, SIZE), LOGO, LOGO_BOX[:2]),
        "marked 2": pasted(pictures.photo(21, SIZE), LOGO, LOGO_BOX[:2]),
        "flat": pictures.flat("#c0392b"),
        "tiny": pictures.photo(30, SIZE).resize((32, 24)),
    }
    for name, picture in files.items():
        save(folder / name, picture)
    client = Client(module_db)
    client.run("load", folder)
    return client


def hits_of(library, *arguments):
    return {Path(hit["path"]).name: hit for hit in library.json("search", *arguments)}


def assert_covers_much_of(box, place):
    """The box lies in the place, give or take a region's width."""
    left, top, right, bottom = place
    assert left - 25 <= box["x"] < box["x"] + box["width"] <= right + 25
    assert top - 25 <= box["y"] < box["y"] + box["height"] <= bottom + 25
    assert box["width"] * box["height"] > (right - left) * (bottom - top) / 3


def test_copies_are_found_from_either_side(library, folder):
    for name in ("original", "crop", "screenshot"):
        hits = hits_of(library, "--copies", folder / name)
        assert hits.keys() == {"original", "crop", "screenshot"}
        assert next(iter(hits)) == name
    hits = hits_of(library, "--copies", folder / "original")
    assert_covers_much_of(hits["crop"]["query_box"], (200, 130, 480, 360))
    assert_covers_much_of(hits["screenshot"]["box"], (20, 500, 500, 860))
    assert not hits["crop"]["mirrored"]


def test_copies_of_a_region(library, tmp_path):
    collage = pasted(pictures.flat("gray", (960, 360)), pictures.photo(2, SIZE), (0, 0))
    query = save(tmp_path / "collage", pasted(collage, ImageOps.mirror(ORIGINAL), (480, 0)))
    assert hits_of(library, "--copies", query).keys() >= {"stranger 2", "original"}
    hits = hits_of(library, "--copies", query, "--region", "480,0,480,360")
    assert hits.keys() == {"original", "crop", "screenshot"}
    assert hits["original"]["mirrored"]
    assert_covers_much_of(hits["original"]["query_box"], (480, 0, 960, 360))


def test_flat_and_tiny_copies_need_no_regions(library, tmp_path):
    for name, picture in (
        ("flat", pictures.flat("#c0392b", (99, 99))),
        ("tiny", pictures.photo(30, SIZE)),
    ):
        assert hits_of(library, "--copies", save(tmp_path / name, picture)).keys() == {name}


def test_logo_is_contained_and_makes_no_copy(library, folder, tmp_path):
    hits = hits_of(library, "--contains", save(tmp_path / "logo", LOGO))
    assert hits.keys() == {"marked 1", "marked 2"}
    assert_covers_much_of(hits["marked 1"]["box"], LOGO_BOX)
    cut_out = hits_of(library, "--contains", folder / "marked 1", "--region", "310,240,150,100")
    assert cut_out.keys() == hits.keys()
    assert hits_of(library, "--copies", folder / "marked 1").keys() == {"marked 1"}
    output, errors = library.run("search", "--contains", folder / "flat")
    assert output == ""
    assert "too plain" in errors


def test_other_views_come_before_nearer_pictures(library, tmp_path):
    tinted = ImageChops.multiply(ORIGINAL, pictures.flat("#ffd8b0", SIZE))
    hits = library.json("search", save(tmp_path / "view", tinted.rotate(8)), "-n20")
    assert {Path(hit["path"]).name for hit in hits[:3]} == {"original", "crop", "screenshot"}
    distances = [hit["distance"] for hit in hits]
    assert distances[3:] == sorted(distances[3:])
    assert distances[3] < distances[2]
    assert len({hit["id"] for hit in hits}) == len(hits) == 17


def test_page_outlines_the_shared_part_in_both(library, folder, browser, tmp_path):
    hits = library.json("search", "--copies", folder / "crop", "--html", tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    assert browser.get_log("browser") == []
    cards = browser.find_elements(By.CSS_SELECTOR, ".cards figure")
    for card, hit in zip(cards, hits, strict=True):
        query, found = card.find_elements(By.CSS_SELECTOR, ".picture")
        assert query.value_of_css_property("background-image").startswith('url("data:image/jpeg')
        for picture, box, width in (
            (query, hit["query_box"], 280),
            (found, hit["box"], hit["width"]),
        ):
            frame, outline = picture.rect, picture.find_element(By.CSS_SELECTOR, "rect").rect
            outline["x"] -= frame["x"]
            outline["y"] -= frame["y"]
            scaled = {key: value * frame["width"] / width for key, value in box.items()}
            assert outline == pytest.approx(scaled, abs=2.5)
