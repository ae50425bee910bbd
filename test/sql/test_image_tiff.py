"""A TIFF file gives the signature of a PNG file of the same pixels, or says what it is."""

import itertools

import numpy as np
import pytest
from PIL import Image
from psycopg import errors

import image_files as files
import pictures
import tiff_files as tiffs
from pictures import png
from tiff_files import tiff

PHOTO = pictures.photo(1, (77, 45))
SAMPLES = np.asarray(PHOTO).astype(int)
GRAY = np.asarray(PHOTO.convert("L")).astype(int)
ALPHA = np.asarray(pictures.photo(2, PHOTO.size).convert("L")).astype(int)

STORAGE = [
    {"order": order, "big": big, "tile": tile, "planar": planar, "deflate": deflate}
    for (order, big, deflate), tile, planar in itertools.product(
        [("<", False, False), (">", False, True), ("<", True, True), (">", True, False)],
        [None, (32, 16)],
        [False, True],
    )
]


@pytest.fixture(scope="module")
def shown(module_db):
    """A thumbnail of the full size shows every pixel."""
    query = """SELECT width, height, error, extract_signature(file), md5(image_thumbnail(file, 999))
               FROM (SELECT %b) AS given (file), image_info(file)"""
    return lambda file: module_db.execute(query, [file]).fetchone()


def png_of(*planes):
    return png(Image.fromarray(np.dstack(planes).squeeze().astype(np.uint8)))


def levels(bits, channels=1):
    """Random samples, and the bytes that they stand for."""
    samples = np.random.default_rng(bits).integers(0, 2**bits, (*GRAY.shape, channels))
    return samples, np.rint(samples * 255 / (2**bits - 1))


def gray(bits, photometric=tiffs.BLACK_IS_ZERO):
    samples, scaled = levels(bits)
    return samples, photometric, bits, {}, png_of(scaled if photometric else 255 - scaled)


def rgb(bits):
    samples, scaled = levels(bits, 3)
    return samples, tiffs.RGB, bits, {}, png_of(scaled)


def palette(bits, factor=257):
    indexes = levels(bits)[0]
    colors = np.random.default_rng(0).integers(0, 256, (2**bits, 3))
    tags = {tiffs.COLORMAP: factor * colors.T.ravel()}
    return indexes, tiffs.PALETTE, bits, tags, png_of(colors[indexes[..., 0]])


def with_extras(colors, photometric, extras, expected):
    samples = np.dstack([colors, *(plane for _, plane in extras)])
    return samples, photometric, 8, {tiffs.EXTRA_SAMPLES: [kind for kind, _ in extras]}, expected


def palette_with_alpha():
    colors = np.random.default_rng(0).integers(0, 256, (256, 3))
    tags = {tiffs.COLORMAP: 257 * colors.T.ravel(), tiffs.EXTRA_SAMPLES: tiffs.STRAIGHT}
    return np.dstack([GRAY, ALPHA]), tiffs.PALETTE, 8, tags, png_of(colors[GRAY], ALPHA)


def times_alpha(samples):
    return np.rint(samples * ALPHA[..., None] / 255)


STRAIGHT = (tiffs.STRAIGHT, ALPHA)
SELECTION = (tiffs.MEANINGLESS, GRAY)
NO_BLACK = np.zeros_like(GRAY)
KINDS = {
    **{f"gray of {bits} bits": gray(bits) for bits in (1, 2, 4, 8, 12, 16)},
    **{f"white is zero, {bits} bits": gray(bits, tiffs.WHITE_IS_ZERO) for bits in (1, 8, 16)},
    **{f"RGB of {bits} bits": rgb(bits) for bits in (4, 8, 16)},
    **{f"palette of {bits} bits": palette(bits) for bits in (1, 4, 8)},
    "palette of high bytes": palette(8, 256),
    "palette of low bytes": palette(8, 1),
    "palette and alpha": palette_with_alpha(),
    "gray and alpha": with_extras(GRAY, tiffs.BLACK_IS_ZERO, [STRAIGHT], png_of(GRAY, ALPHA)),
    "white is zero, and alpha": with_extras(255 - GRAY, 0, [STRAIGHT], png_of(GRAY, ALPHA)),
    "RGBA": with_extras(SAMPLES, tiffs.RGB, [STRAIGHT], png_of(SAMPLES, ALPHA)),
    "premultiplied": with_extras(
        times_alpha(SAMPLES), tiffs.RGB, [(tiffs.PREMULTIPLIED, ALPHA)], png_of(SAMPLES, ALPHA)
    ),
    "a selection": with_extras(SAMPLES, tiffs.RGB, [SELECTION], png(PHOTO)),
    "a selection before alpha": with_extras(
        SAMPLES, tiffs.RGB, [SELECTION, STRAIGHT], png_of(SAMPLES, ALPHA)
    ),
}


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_gives_its_pixels_however_it_is_stored(shown, name):
    samples, photometric, bits, tags, same = KINDS[name]
    expected = shown(same)
    for storage in STORAGE:
        assert shown(tiff(samples, photometric, bits, tags, **storage)) == expected, storage


@pytest.fixture(scope="module")
def pixels(module_db):
    def of(file):
        thumbnail = module_db.execute("SELECT image_thumbnail(%b, 999)", [file]).fetchone()[0]
        return np.asarray(pictures.decode(thumbnail)).astype(int)

    return of


def test_inks_and_luma_give_their_colors(pixels):
    inks = np.dstack([255 - SAMPLES, NO_BLACK])
    over_white = png_of(255 - times_alpha(255 - SAMPLES))
    alpha = {tiffs.EXTRA_SAMPLES: tiffs.STRAIGHT}
    for storage in STORAGE[:4]:
        for file, same in (
            (tiff(inks, tiffs.CMYK, **storage), png(PHOTO)),
            (tiff(257 * inks, tiffs.CMYK, 16, **storage), png(PHOTO)),
            (tiff(np.dstack([0 * SAMPLES, 255 - GRAY]), tiffs.CMYK, **storage), png_of(GRAY)),
            (tiff(np.dstack([inks, ALPHA]), tiffs.CMYK, 8, alpha, **storage), over_white),
        ):
            assert (pixels(file) == pixels(same)).all()
    luma = pictures.encode(PHOTO.convert("YCbCr"), "TIFF")
    assert np.abs(pixels(luma) - pixels(png(PHOTO))).mean() < 2


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        *(("1", name) for name in ("group3", "group4", "tiff_ccitt", "packbits")),
        *(("RGB", name) for name in ("tiff_lzw", "tiff_adobe_deflate", "packbits", "lzma", "zstd")),
        *((mode, "tiff_lzw") for mode in ("L", "LA", "P", "RGBA")),
    ],
)
def test_what_libtiff_compresses_is_read(shown, mode, compression):
    picture = pictures.cutout(1, (77, 45)).convert(mode) if "A" in mode else PHOTO.convert(mode)
    assert shown(pictures.encode(picture, "TIFF", compression=compression)) == shown(png(picture))


@pytest.mark.parametrize("mode", ["L", "RGB", "YCbCr", "CMYK"])
def test_jpeg_inside_is_read(pixels, mode):
    picture = PHOTO.convert(mode)
    file = pictures.encode(picture, "TIFF", compression="jpeg", quality=98)
    assert np.abs(pixels(file) - pixels(png(picture.convert("RGB")))).mean() < 3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_orientation_is_applied(shown, orientation):
    file = pictures.oriented(PHOTO, orientation, png)
    stored = pictures.decode(file)
    assert shown(tiff(stored, tags={tiffs.ORIENTATION: orientation})) == shown(png(PHOTO))


def test_a_profile_is_applied(shown):
    for picture, photometric, profile in (
        (PHOTO, tiffs.RGB, files.rgb_profile(files.DISPLAY_P3, 1.4)),
        (PHOTO.convert("L"), tiffs.BLACK_IS_ZERO, files.gray_profile(1)),
    ):
        file = tiff(picture, photometric, tags={tiffs.PROFILE: profile})
        assert shown(file) == shown(png(picture, icc_profile=profile)) != shown(png(picture))


def test_the_first_page_is_the_first_that_is_no_reduced_copy(shown):
    writer = tiffs.Writer()
    writer.page(SAMPLES[::4, ::4], tags={tiffs.SUBFILE: 1})
    assert shown(writer.bytes()) == shown(png_of(SAMPLES[::4, ::4]))
    first = writer.page(SAMPLES)
    writer.page(255 - SAMPLES)
    assert shown(writer.bytes()) == shown(png(PHOTO))
    for wrong_link in (first, 1 << 30):
        writer.chain(wrong_link)
        assert shown(writer.bytes()) == shown(png(PHOTO))


def test_a_photo_from_a_camera_with_reduced_children_is_no_raw_file(shown):
    child = {tiffs.SUBFILE: 1, tiffs.PHOTOMETRIC: tiffs.BLACK_IS_ZERO}
    assert shown(tiffs.camera_file(PHOTO, {}, child)) == shown(png(PHOTO))


def test_a_small_photo_with_large_layers_is_no_raw_file(shown):
    assert shown(tiffs.camera_file(PHOTO, {37724: bytes(3_000_000)})) == shown(png(PHOTO))


def canon_file():
    file = tiffs.camera_file(PHOTO, {})
    return file[:8] + b"CR\2\0" + file[12:]


RAW_FILES = {
    "DNG": tiffs.camera_file(PHOTO, {tiffs.DNG_VERSION: b"\1\4\0\0"}),
    "NEF": tiffs.camera_file(PHOTO, {tiffs.SUBFILE: 1}, {}),
    "ARW": tiffs.camera_file(PHOTO, {tiffs.WIDTH: None, tiffs.HEIGHT: None}, {}),
    "a preview that is not marked": tiffs.camera_file(PHOTO, {}, {}),
    "a maker's compression": tiffs.camera_file(PHOTO, {}, {tiffs.PHOTOMETRIC: 1, 259: 34713}),
    "data in no directory": tiffs.camera_file(PHOTO, {}, hidden_bytes=3_000_000),
    "PEF": tiff(GRAY, tiffs.SENSOR),
    "CR2": canon_file(),
    "CR3": b"\0\0\0\x18ftypcrx \0\0\0\1crx isom",
    "ORF": b"IIRO" + tiff(SAMPLES)[4:],
    "RW2": b"IIU\0" + tiff(SAMPLES)[4:],
    "RAF": b"FUJIFILMCCD-RAW 0201" + pictures.jpeg(PHOTO),
}


@pytest.mark.parametrize("name", RAW_FILES)
def test_a_raw_file_is_never_taken_for_its_preview(module_db, name):
    with pytest.raises(errors.FeatureNotSupported, match="camera RAW format is not supported"):
        module_db.execute("SELECT extract_signature(%b)", [RAW_FILES[name]])
    info = module_db.execute("SELECT format FROM image_info(%b)", [RAW_FILES[name]]).fetchone()
    assert info == ("raw",)
