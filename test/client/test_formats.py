"""The formats that only the client reads."""

import datetime
import random
import struct

import numpy as np
import pytest
from PIL import Image

import pictures
import tiff_files
from client import UNREADABLE, converted, save
from image_files import SRGB, rgb_profile
from raw_files import ASCII, LONG, SHORT, append_directory, dng, strip_tags

compressed = pytest.mark.parametrize("ending", ["heic", "avif", "jxl"])

# From linear sRGB to linear Display P3.
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])


def thumbnail_error(rbir, tmp_path, file, expected, name="a"):
    """The mean difference in levels between the thumbnails of a file and of a picture."""
    rbir.run("load", save(tmp_path / name, file), save(tmp_path / "b", pictures.png(expected)))
    rows = rbir.db.execute("SELECT thumbnail, width, height FROM images").fetchall()
    assert [row[1:] for row in rows] == [expected.size] * 2
    first, second = (np.asarray(pictures.decode(row[0]), dtype=float) for row in rows)
    return np.abs(first - second).mean()


@compressed
def test_load_store_and_search(rbir, tmp_path, ending):
    picture = pictures.photo(1)
    file = converted(pictures.png(picture), ending)
    assert thumbnail_error(rbir, tmp_path, file, picture) < 2
    rbir.run("load", "--store", tmp_path / "a")
    assert rbir.db.execute("SELECT data FROM images WHERE data IS NOT NULL").fetchone() == (file,)
    hits = rbir.json("search", "--copies", tmp_path / "a", "--html", tmp_path / "a.html")
    assert {hit["path"] for hit in hits} == {str(tmp_path / "a"), str(tmp_path / "b")}


@compressed
def test_transparency(rbir, tmp_path, ending):
    picture = pictures.cutout(2)
    assert thumbnail_error(rbir, tmp_path, converted(pictures.png(picture), ending), picture) < 2


@compressed
def test_ten_bits(rbir, tmp_path, ending):
    gray = pictures.photo(3).convert("L")
    deep = Image.fromarray(np.asarray(gray).astype(np.uint16) * 257)
    options = {"heic": ["-b", "10"], "avif": ["-d", "10"], "jxl": []}[ending]
    file = converted(pictures.png(deep), ending, *options)
    assert thumbnail_error(rbir, tmp_path, file, gray) < 2


def test_wide_gamut_by_primaries(rbir, tmp_path):
    linear = TO_P3 @ [1, 0, 0]
    red_in_p3 = tuple(np.rint(255 * (1.055 * linear ** (1 / 2.4) - 0.055)).astype(int))
    file = converted(pictures.png(pictures.flat(red_in_p3)), "avif", "--cicp", "12/13/6")
    assert thumbnail_error(rbir, tmp_path, file, pictures.flat("red")) < 4


@compressed
def test_embedded_profile(rbir, tmp_path, ending):
    picture = pictures.photo(7)
    swapped = Image.merge("RGB", picture.split()[::-1])
    profile = rgb_profile(SRGB[:, ::-1], 2.2)
    file = converted(pictures.png(swapped, icc_profile=profile), ending)
    assert thumbnail_error(rbir, tmp_path, file, picture) < 3


def test_turned_by_its_container(rbir, tmp_path):
    picture = pictures.photo(5)
    file = converted(
        pictures.png(picture.transpose(Image.Transpose.ROTATE_270)), "avif", "--irot", "1"
    )
    assert thumbnail_error(rbir, tmp_path, file, picture) < 2


def test_premultiplied_transparency(rbir, tmp_path):
    picture = pictures.photo(6)
    picture.putalpha(128)
    file = converted(pictures.png(picture), "avif", "--premultiply")
    assert thumbnail_error(rbir, tmp_path, file, picture) < 2


@compressed
def test_damaged_files_do_not_stop_the_load(rbir, tmp_path, ending):
    whole = converted(pictures.png(pictures.photo(4)), ending)
    cut = [save(tmp_path / f"cut{size}", whole[:size]) for size in (40, 300, len(whole) // 2)]
    dice = random.Random(1)
    for number in range(20):
        damaged = bytearray(whole)
        damaged[dice.randrange(32, 1000)] = dice.randrange(256)
        save(tmp_path / f"damaged{number}", bytes(damaged))
    errors = rbir.run("load", tmp_path, status=UNREADABLE)[1]
    named = {line.split(": ")[1] for line in errors.splitlines()}
    assert {str(path) for path in cut} <= named
    assert len(named) + len(rbir.loaded()) == 23


def bmp(picture):
    return pictures.encode(picture, "BMP")


@pytest.mark.parametrize("mode", ["RGB", "L", "P", "1"])
def test_bmp(rbir, tmp_path, mode):
    picture = pictures.photo(1, (101, 67)).convert(mode)
    assert thumbnail_error(rbir, tmp_path, bmp(picture), picture) == 0


def test_lossless_jxl_turned_upright(rbir, tmp_path):
    picture = pictures.photo(1)
    file = converted(pictures.oriented(picture, 6, quality=98), "jxl")
    assert thumbnail_error(rbir, tmp_path, file, picture) < 2


@pytest.mark.parametrize("cutting", [{}, {"tile": (48, 32)}, {"planar": True, "deflate": True}])
def test_floating_point_tiff(rbir, tmp_path, cutting):
    picture = pictures.photo(1, (100, 70))
    stored = np.asarray(picture.transpose(pictures.STORED_AS[6]), np.float32) / 255
    file = tiff_files.tiff(stored.view(np.uint32), bits=32, tags={339: [3] * 3, 274: 6}, **cutting)
    assert thumbnail_error(rbir, tmp_path, file, picture) == 0


@pytest.mark.parametrize(
    ("lab", "color"), [((128, 0, 0), (119, 119, 119)), ((115, -20 % 256, 30), (85, 115, 54))]
)
def test_lab_tiff(rbir, tmp_path, lab, color):
    """The colors are by CIE's formulas, for a white of D50."""
    file = tiff_files.tiff(np.full((40, 60, 3), lab), tiff_files.LAB)
    assert thumbnail_error(rbir, tmp_path, file, pictures.flat(color, (60, 40))) < 1.5


def test_tiff(rbir, tmp_path):
    picture = pictures.photo(1)
    assert thumbnail_error(rbir, tmp_path, pictures.encode(picture, "TIFF"), picture) == 0


@pytest.mark.parametrize("name", ["a.DNG", "a.tif"])
def test_raw_is_developed_and_not_taken_for_its_preview(rbir, tmp_path, name):
    picture = pictures.photo(1)
    # Developing makes the brightest part white.
    picture.paste("white", (0, 0, 100, 50))
    lying = picture.transpose(Image.Transpose.ROTATE_90)
    file = dng(lying, pictures.photo(2, (160, 120)), orientation=6)
    assert thumbnail_error(rbir, tmp_path, file, picture, name) < 4
    row = rbir.db.execute("SELECT format, taken_at FROM images WHERE has_exif").fetchall()
    assert row == [("raw", datetime.datetime(2021, 3, 4, 5, 6, 7))]


def test_cut_and_oversized_files_are_named(rbir, tmp_path):
    picture = pictures.photo(1)
    whole, raw = bmp(picture), dng(picture, pictures.flat("red"))
    reasons = {
        save(tmp_path / "cut.bmp", whole[: len(whole) // 2]): "cut short",
        save(
            tmp_path / "huge.bmp", whole[:18] + struct.pack("<ii", 20000, 20000) + whole[26:]
        ): "limit",
        save(tmp_path / "cut.dng", raw[: len(raw) // 2]): "RAW",
        save(tmp_path / "only a preview.nef", pictures.encode(picture, "TIFF")): "RAW",
    }
    errors = rbir.run("load", tmp_path, status=UNREADABLE)[1]
    said = dict(line.split(": ", 2)[1:] for line in errors.splitlines())
    for path, reason in reasons.items():
        assert reason in said[str(path)]
    assert rbir.loaded() == []


def with_date(encoder):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2020:12:31 23:59:58"}
    return encoder(pictures.photo(1, (96, 64)), exif=exif.tobytes())


def test_date_from_exif(rbir, tmp_path):
    for encoder in (pictures.jpeg, pictures.png, pictures.webp):
        save(tmp_path / encoder.__name__, with_date(encoder))
    for ending in ("heic", "avif", "jxl"):
        save(tmp_path / ending, converted(with_date(pictures.jpeg), ending))
    save(tmp_path / "bmp", bmp(pictures.flat("red")))
    rbir.run("load", tmp_path)
    rows = rbir.db.execute("SELECT format, has_exif, taken_at FROM images")
    taken = datetime.datetime(2020, 12, 31, 23, 59, 58)
    assert set(rows) == {("bmp", False, None)} | {
        (name, True, taken) for name in ("jpeg", "png", "webp", "heic", "avif", "jxl")
    }


def test_date_at_the_end_of_a_large_tiff(rbir, tmp_path):
    picture, file = pictures.photo(1), bytearray(b"II*\0\0\0\0\0")
    tags = strip_tags(file, picture.size, 3, 8, picture.tobytes()) | {262: (SHORT, [2])}
    exif = append_directory(file, {0x9003: (ASCII, b"2020:12:31 23:59:58\0")})
    file[4:8] = struct.pack("<I", append_directory(file, tags | {0x8769: (LONG, [exif])}))
    rbir.run("load", save(tmp_path / "a", bytes(file)))
    taken = datetime.datetime(2020, 12, 31, 23, 59, 58)
    assert rbir.db.execute("SELECT has_exif, taken_at FROM images").fetchall() == [(True, taken)]


def heic_with_exif(picture, tags, before=b""):
    """The encoder gets a block of equal length that says nothing, and so does not act on it."""
    exif = Image.Exif()
    exif.update(tags)
    block = before + exif.tobytes()[6:]
    blank = b"MM\0*\0\0\0\x08".ljust(len(block), b"\0")
    file = converted(pictures.jpeg(picture, 98, exif=b"Exif\0\0" + blank), "heic")
    return file.replace(bytes(4) + blank, struct.pack(">I", len(before)) + block)


@pytest.mark.parametrize("is_stale", [False, True])
def test_heic_with_its_orientation_only_in_exif(rbir, tmp_path, is_stale):
    """A converter may turn the pixels and copy the EXIF, whose size then gives it away."""
    picture = pictures.photo(1, (128, 192))
    stored = picture if is_stale else picture.transpose(pictures.STORED_AS[6])
    file = heic_with_exif(stored, {0x0112: 6, 0x8769: {0xA002: 192, 0xA003: 128}})
    assert thumbnail_error(rbir, tmp_path, file, picture) < 3


def test_heic_with_a_jpeg_marker_before_its_exif(rbir, tmp_path):
    tags = {0x8769: {0x9003: "2020:12:31 23:59:58"}}
    file = heic_with_exif(pictures.photo(1, (96, 64)), tags, b"\xff\xe1\x38\x26Exif\0\0")
    rbir.run("load", save(tmp_path / "a", file))
    assert rbir.db.execute("SELECT taken_at FROM images").fetchone()[0].year == 2020


def as_of_ios_18(heic):
    """Attaches the EXIF to a second item too, which libheif before 1.18 refuses.

    To keep every offset, the room comes from the last brand of the first box.
    """
    file = bytearray(heic)
    reference = file.index(b"cdsc")
    primary = file[reference + 8 : reference + 10]
    file[reference + 6 : reference + 10] = b"\0\3" + primary + b"\0\x63\0\x64"
    for box, growth in ((b"cdsc", 4), (b"iref", 4), (b"meta", 4), (b"ftyp", -4)):
        at = file.index(box) - 4
        struct.pack_into(">I", file, at, struct.unpack_from(">I", file, at)[0] + growth)
    end = file.index(b"meta") - 4
    return bytes(file[: end - 4] + file[end:])


def test_heic_of_ios_18(rbir, tmp_path):
    plain = converted(with_date(pictures.jpeg), "heic")
    rbir.run("load", save(tmp_path / "a", plain), save(tmp_path / "b", as_of_ios_18(plain)))
    rows = rbir.db.execute("SELECT thumbnail, taken_at FROM images").fetchall()
    assert rows[0] == rows[1]
