"""The colors of drawn products, whose true shares are known from how they were drawn."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from psycopg import errors

import pictures

SIZE = (400, 300)
RED, ORANGE, BROWN, BLUE, WHITE = "#d02020", "#f08010", "#8b5a2b", "#2050d0", "#ffffff"


def gradient():
    return (
        Image.linear_gradient("L").resize(SIZE).point(lambda level: 250 - level // 4).convert("RGB")
    )


def grain():
    levels = np.random.default_rng(1).normal(225, 5, SIZE[::-1])
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8)).convert("RGB")


def shadow():
    ground = pictures.flat(WHITE, SIZE)
    ImageDraw.Draw(ground).ellipse((100, 150, 330, 260), "#c0c0c0")
    return ground.filter(ImageFilter.GaussianBlur(18))


def framed():
    ground = pictures.flat(WHITE, SIZE)
    ImageDraw.Draw(ground).rectangle((0, 0, 399, 299), outline="black")
    return ground


def two_halves():
    picture = pictures.flat(WHITE, SIZE)
    picture.paste(BLUE, (0, 150, 400, 300))
    return picture


GROUNDS = {
    "white": lambda: pictures.flat(WHITE, SIZE),
    "black": lambda: pictures.flat("black", SIZE),
    "green": lambda: pictures.flat("#30b050", SIZE),
    "transparent": lambda: Image.new("RGBA", SIZE),
    "gradient": gradient,
    "grain": grain,
    "shadow": shadow,
    "framed": framed,
}


def shares(db, picture, *colors, of="subject_colors(%(file)b)"):
    file = pictures.png(picture) if picture.mode == "RGBA" else pictures.jpeg(picture, 80)
    query = f"SELECT color_share({of}, color) FROM unnest(%(colors)s::text[]) AS color"
    return [share for (share,) in db.execute(query, {"file": file, "colors": list(colors)})]


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("scale", [0.12, 1])
def test_the_background_is_left_out(module_db, ground, scale):
    picture = pictures.shirt(GROUNDS[ground](), RED, scale)
    assert shares(module_db, picture, RED)[0] > 0.95


def test_a_small_shirt_of_the_color_beats_large_ones_of_others(module_db):
    shirts = [(RED, 0.2), (ORANGE, 1), (BROWN, 1), (BLUE, 0.6)]
    files = [pictures.jpeg(pictures.shirt(GROUNDS["white"](), *shirt)) for shirt in shirts]
    query = """SELECT place FROM unnest(%b::bytea[]) WITH ORDINALITY AS each (file, place)
               ORDER BY {} <-> color_signature(%s) LIMIT 1"""
    for signature, wins in (
        ("subject_colors(file)", True),
        ("extract_signature(file, 'color')", False),
    ):
        assert (module_db.execute(query.format(signature), [files, RED]).fetchone() == (1,)) == wins


def test_a_print_counts_and_a_hole_does_not(module_db):
    printed, ring = GROUNDS["white"](), GROUNDS["white"]()
    printed.paste(BLUE, (100, 50, 300, 250))
    printed.paste(WHITE, (150, 100, 250, 200))
    ImageDraw.Draw(ring).ellipse((80, 30, 320, 270), outline=BLUE, width=10)
    assert shares(module_db, printed, BLUE, WHITE) == pytest.approx([0.75, 0.25], abs=0.04)
    assert shares(module_db, ring, BLUE)[0] > 0.85


def test_white_on_transparency_and_gray_on_white_are_subjects(module_db):
    cutout = GROUNDS["transparent"]()
    cutout.paste(WHITE, (100, 50, 200, 250))
    cutout.paste(RED, (200, 50, 300, 250))
    gray = GROUNDS["white"]()
    gray.paste("#c5c5c5", (100, 50, 300, 250))
    gray.paste(RED, (100, 50, 150, 250))
    assert shares(module_db, cutout, WHITE, RED) == pytest.approx([0.5, 0.5], abs=0.02)
    assert shares(module_db, gray, RED) == pytest.approx([0.25], abs=0.04)


@pytest.mark.parametrize("box", [(100, 80, 300, 300), (90, 0, 310, 300), (0, 0, 150, 150)])
def test_a_subject_may_reach_past_edges(module_db, box):
    picture = GROUNDS["white"]()
    picture.paste(RED, box)
    assert shares(module_db, picture, RED)[0] > 0.95


@pytest.mark.parametrize(
    "picture",
    [pictures.photo(1), two_halves(), pictures.flat(RED), Image.new("RGBA", (1, 1))],
)
def test_without_background_or_subject_the_whole_picture_counts(module_db, picture):
    query = "SELECT subject_colors(%(f)b) <-> extract_signature(%(f)b, 'color')"
    assert module_db.execute(query, {"f": pictures.png(picture)}).fetchone()[0] < 2


@pytest.mark.parametrize("scheme", ["photo", "color"])
def test_color_share_is_the_part_of_the_picture(module_db, scheme):
    picture = pictures.flat(WHITE, SIZE)
    for left, right, color in ((0, 80, RED), (80, 200, ORANGE), (200, 240, BLUE)):
        picture.paste(color, (left, 0, right, 300))
    found = shares(
        module_db,
        picture,
        *(RED, "#FF0000", ORANGE, BLUE, WHITE, "#000000", "#ffc0cb"),
        of=f"extract_signature(%(file)b, '{scheme}')",
    )
    assert found == pytest.approx([0.2, 0.2, 0.3, 0.1, 0.4, 0, 0], abs=0.02)


def test_any_color_is_wholly_near_itself_and_not_its_opposite(module_db):
    for color in np.random.default_rng(2).integers(256, size=(60, 3)):
        own, other = (f"#{bytes(each.tolist()).hex()}" for each in (color, color ^ 128))
        flat = pictures.flat(own).convert("RGBA")
        assert shares(module_db, flat, own, other) == [1, 0]


def test_errors(module_db):
    file = pictures.jpeg(pictures.photo(1))
    assert module_db.execute("SELECT try_subject_colors(%b)", [file[:900]]).fetchone() == (None,)
    with pytest.raises(errors.InvalidBinaryRepresentation, match="cut short"):
        module_db.execute("SELECT subject_colors(%b)", [file[:900]])
    with pytest.raises(errors.InvalidParameterValue, match='not defined for scheme "copy"'):
        module_db.execute("SELECT color_share(extract_signature(%b, 'copy'), '#ff0000')", [file])
    with pytest.raises(errors.InvalidTextRepresentation, match="invalid color"):
        module_db.execute("SELECT color_share(extract_signature(%b), 'red')", [file])
