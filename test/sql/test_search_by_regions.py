"""Search by regions on pictures, through the examples of docs/regions.md."""

import re
from pathlib import Path

import psycopg
import pytest
from PIL import Image, ImageOps

import pictures
from pictures import jpeg, png

PAGE = (Path(__file__).parents[2] / "docs/regions.md").read_text()
TABLE, SEARCH, BOXES, COPIES, PART, PAIRS, RUNS = re.findall(r"```sql\n(.*?)```", PAGE, re.S)
SIZE = (480, 320)
STRANGERS = range(1, 13)
LOGO = pictures.photo(77, (300, 200)).resize((150, 100), Image.Resampling.LANCZOS)
BRANDED = 21, 22


def photo(number):
    picture = pictures.photo(number, SIZE)
    if number in BRANDED:
        picture.paste(LOGO, (310, 200))
    return picture


def screenshot(picture):
    screen = pictures.flat("white", (600, 1100))
    screen.paste(picture, (50, 400))
    return screen


@pytest.fixture(scope="module")
def listings(module_db):
    module_db.execute(TABLE + "SET enable_seqscan = off")
    for number in *STRANGERS, *BRANDED:
        module_db.execute("INSERT INTO listings VALUES (%s, %b)", [number, jpeg(photo(number))])
    return module_db


def ask(db, example, file):
    return db.execute(example.replace("$1", "%(file)b"), {"file": file}).fetchall()


def corners(box):
    """Left, top, right, bottom."""
    right, bottom, left, top = map(float, re.findall(r"[\d.]+", box))
    return left, top, right, bottom


@pytest.mark.parametrize(
    "edit",
    [
        lambda picture: picture.crop((200, 120, 460, 310)),
        lambda picture: picture.rotate(30, Image.Resampling.BICUBIC),
        lambda picture: picture.resize((600, 320)),
        ImageOps.mirror,
        ImageOps.grayscale,
        screenshot,
    ],
    ids=["crop", "turned", "stretched", "mirrored", "gray", "screenshot"],
)
def test_a_reuse_finds_its_photo_alone(listings, edit):
    for number in STRANGERS[:3]:
        assert ask(listings, SEARCH, jpeg(edit(photo(number)))) == [(number,)]


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("mirrored", [False, True])
def test_boxes_are_in_upright_pixels(listings, orientation, mirrored):
    part = ImageOps.mirror(photo(4)) if mirrored else photo(4)
    file = pictures.oriented(screenshot(part), orientation)
    ((number, matches, stored, asked, is_mirrored),) = ask(listings, BOXES, file)
    left, top, right, bottom = corners(stored)
    assert (number, is_mirrored) == (4, mirrored)
    assert matches > 20
    assert (right - left) * (bottom - top) > SIZE[0] * SIZE[1] / 2
    if mirrored:
        left, right = SIZE[0] - right, SIZE[0] - left
    assert corners(asked) == pytest.approx((left + 50, top + 400, right + 50, bottom + 400), abs=20)


def test_boxes_tell_a_logo_from_a_copy(listings):
    file = jpeg(photo(BRANDED[0]), 70)
    assert sorted(ask(listings, SEARCH, file)) == [(number,) for number in BRANDED]
    assert ask(listings, COPIES, file) == [(BRANDED[0],)]
    assert sorted(ask(listings, SEARCH, png(LOGO))) == [(number,) for number in BRANDED]
    assert listings.execute(PAIRS).fetchall() == [BRANDED]


def test_asking_with_a_part(listings):
    collage = pictures.flat("gray", (800, 400))
    collage.paste(photo(5).resize((330, 220)), (10, 10))
    collage.paste(photo(6).resize((420, 280)), (370, 100))
    assert sorted(ask(listings, SEARCH, jpeg(collage))) == [(5,), (6,)]
    assert ask(listings, PART, jpeg(collage)) == [(5,)]
    with pytest.raises(psycopg.errors.InvalidParameterValue):
        ask(listings, "SELECT region_query($1, box '(900,0),(950,50)')", jpeg(collage))


def test_the_runs_hold_the_rows(listings):
    ((_, state, rows, _, postings, _, _),) = listings.execute(RUNS).fetchall()
    totals = listings.execute("SELECT count(*), sum(region_count(regions)) FROM listings")
    assert (state, rows, postings) == ("open list", *totals.fetchone())
    assert listings.execute("SELECT max(pg_column_size(regions)) <= 4000 FROM listings").fetchone()[
        0
    ]


@pytest.mark.parametrize("size", [(1, 1), (64, 64), (3000, 2)])
def test_a_featureless_picture_matches_nothing(listings, size):
    query = """SELECT region_count(r), r && r, m.*
               FROM extract_regions($1) r, match_regions(r, region_query($1)) m"""
    file = png(pictures.flat("teal", size))
    assert ask(listings, query, file) == [(0, False, 0, None, None, False)]


def test_unreadable_images(listings):
    file = jpeg(photo(1))[:2000]
    assert ask(listings, "SELECT try_extract_regions($1)", file) == [(None,)]
    for function in "extract_regions", "region_query":
        with pytest.raises(psycopg.errors.InvalidBinaryRepresentation, match="JPEG"):
            ask(listings, f"SELECT {function}($1)", file)


@pytest.mark.parametrize("size", [SIZE, (2400, 1600)])
def test_regions_do_not_depend_on_what_else_is_made(listings, size):
    file = jpeg(photo(1).resize(size))
    ((alone,),) = ask(listings, "SELECT extract_regions($1)", file)
    for other in "extract_signature($1)", "image_thumbnail($1, 128)", "region_query($1)":
        assert ask(listings, f"SELECT {other}, extract_regions($1)", file)[0][1] == alone


@pytest.mark.parametrize("plan_kind", ["custom", "generic"])
@pytest.mark.parametrize("example", [SEARCH, BOXES, COPIES, PART], ids=range(4))
def test_a_large_table_is_searched_by_index_without_jit(db, example, plan_kind):
    db.execute(f"""
        CREATE UNLOGGED TABLE listings AS
            SELECT id, NULL::regionset AS regions FROM generate_series(1, 50000) id;
        CREATE INDEX ON listings USING skregions (regions);
        SET plan_cache_mode = force_{plan_kind}_plan;
        PREPARE search (bytea) AS {example}""")
    query = f"EXPLAIN (FORMAT json) EXECUTE search('\\x{jpeg(photo(1)).hex()}')"
    plan = db.execute(query).fetchone()[0][0]["Plan"]
    assert "listings_regions_idx" in str(plan)
    assert plan["Total Cost"] < 10_000
