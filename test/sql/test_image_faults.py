"""Unreadable images say why, and neither they nor a cancel nor a lack of memory harm a backend."""

import struct
import threading
import time

import pytest
from psycopg import errors

import image_files as files
import pictures
import tiff_files as tiffs
from pictures import gif, jpeg, png, webp
from tiff_files import tiff

PHOTO = pictures.photo(1, (96, 64))
BAD_FILE = errors.InvalidBinaryRepresentation


def halved(file):
    return file[: len(file) // 2]


def flipped(file, at):
    return file[:at] + bytes([file[at] ^ 0xFF]) + file[at + 1 :]


def of_many_scans(count):
    """The first scan of a progressive file, over and over."""
    file = jpeg(PHOTO.convert("L"), progressive=True)
    start = file.index(b"\xff\xda")
    end = file.index(b"\xff\xc4", start)
    # With no bits held back for a later scan, it may come again.
    scan = file[start : start + 9] + b"\0" + file[start + 10 : end]
    return file[:start] + scan * count + b"\xff\xd9"


def lossless_webp_claiming(side):
    file = webp(PHOTO, lossless=True)
    return file[:21] + ((side - 1) << 14 | side - 1).to_bytes(4, "little") + file[25:]


def webp_of_many_chunks(count):
    file = files.webp_framed(PHOTO, PHOTO.size, (0, 0)) + b"none\0\0\0\0" * count
    return b"RIFF" + (len(file) - 8).to_bytes(4, "little") + file[8:]


def named(title, file):
    return file, title.lower(), errors.FeatureNotSupported, f"{title} format is not supported"


def too_large(file, name, limit):
    return file, name, errors.ProgramLimitExceeded, f"is over the limit of {limit}"


def odd_tiff(tags, cause, error=errors.FeatureNotSupported, **options):
    return tiff(PHOTO, tags=tags, **options), "tiff", error, cause


def compressed_tiff_lacking_rows(mode, compression):
    """Its one strip has only the first half of its bytes."""
    file = pictures.encode(PHOTO.convert(mode), "TIFF", compression=compression)
    (size,) = pictures.decode(file).tag_v2[279]
    entry = struct.pack("<HHI", 279, 4, 1)
    file = file.replace(entry + struct.pack("<I", size), entry + struct.pack("<I", size // 2))
    return file, "tiff", BAD_FILE, "TIFF image is (cut short|damaged)"


def tiff_of_overlapping_tags():
    """Each of 2,000 tags claims the same megabyte."""
    writer = tiffs.Writer()
    place = writer.pointer(writer.add(bytes(1 << 20)))
    writer.page([[[0, 0, 0]]], tags=dict.fromkeys(range(60000, 62000), b"same"))
    return writer.bytes().replace(writer.pointer(4) + b"same", writer.pointer(1 << 20) + place)


FAULTS = {
    "empty": (b"", None, BAD_FILE, "image is empty"),
    "text": (b"BMW is a maker of cars and motorcycles", None, BAD_FILE, "not an image"),
    "web page": (b"<!DOCTYPE html><html><svg/>Not found", None, BAD_FILE, "not an image"),
    "video": (b"\0\0\0\x14ftypisom\0\0\0\0mp41", None, BAD_FILE, "not an image"),
    "heic": named("HEIC", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"),
    "avif": named("AVIF", b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif"),
    "bmp": named("BMP", pictures.encode(PHOTO, "BMP")),
    "pdf": named("PDF", pictures.encode(PHOTO, "PDF")),
    "svg": named("SVG", b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- A logo -->\n<svg width="9"/>'),
    "half a jpeg": (halved(jpeg(PHOTO)), "jpeg", BAD_FILE, "JPEG image is cut short"),
    "half a jpeg, closed": (halved(jpeg(PHOTO)) + b"\xff\xd9", "jpeg", BAD_FILE, "cut short"),
    "half a png": (halved(png(PHOTO)), "png", BAD_FILE, "PNG image is cut short"),
    "half a webp": (halved(webp(PHOTO)), "webp", BAD_FILE, "WebP image is cut short"),
    "half a gif": (halved(gif(PHOTO)), "gif", BAD_FILE, "GIF image is cut short"),
    "half a tiff": (halved(tiff(PHOTO)), "tiff", BAD_FILE, "TIFF image is cut short"),
    "half a tiff's pixels": (halved(pictures.encode(PHOTO, "TIFF")), "tiff", BAD_FILE, "cut short"),
    "half a fax": compressed_tiff_lacking_rows("1", "group4"),
    "half an old fax": compressed_tiff_lacking_rows("1", "group3"),
    "half of lzw": compressed_tiff_lacking_rows("RGB", "tiff_lzw"),
    "half of packbits": compressed_tiff_lacking_rows("RGB", "packbits"),
    "half a jpeg in a tiff": compressed_tiff_lacking_rows("RGB", "jpeg"),
    "damaged tiff": (flipped(tiff(PHOTO, deflate=True), 9), "tiff", BAD_FILE, "is damaged"),
    "tiff without a page": (b"II*\0" + bytes(99), "tiff", BAD_FILE, "it has no page"),
    "old jpeg in a tiff": odd_tiff({tiffs.COMPRESSION: 6}, "compression 6"),
    "floating-point tiff": odd_tiff({tiffs.SAMPLE_FORMAT: [3] * 3}, "floating-point"),
    "lab tiff": odd_tiff({tiffs.PHOTOMETRIC: tiffs.LAB}, "other colors than"),
    "subsampled tiff": odd_tiff({tiffs.PHOTOMETRIC: tiffs.YCBCR}, "subsampled"),
    "too few jpeg rows": (
        files.jpeg_claiming(jpeg(PHOTO), (96, 99)),
        "jpeg",
        BAD_FILE,
        "cut short",
    ),
    "damaged png": (flipped(png(PHOTO), 2000), "png", BAD_FILE, "PNG image is damaged"),
    "lossless jpeg": (
        jpeg(PHOTO).replace(b"\xff\xc0", b"\xff\xc3", 1),
        "jpeg",
        errors.FeatureNotSupported,
        "lossless",
    ),
    "huge png": too_large(files.png_of_stream((16385, 16384), b""), "png", "268435456 pixels"),
    "long png": too_large(files.png_of_stream((1, 1_000_001), b""), "png", "1000000 pixels a side"),
    "huge gif": too_large(files.gif_framed(PHOTO, (65535, 65535), (0, 0)), "gif", "268435456"),
    "huge jpeg": too_large(files.jpeg_claiming(jpeg(PHOTO), (20000, 20000)), "jpeg", "268435456"),
    "huge progressive jpeg": too_large(
        files.jpeg_claiming(jpeg(PHOTO, progressive=True, subsampling=0), (14000, 14000)),
        "jpeg",
        "1 GiB",
    ),
    "huge lossless webp": too_large(lossless_webp_claiming(12000), "webp", "1 GiB"),
    "huge tiff": too_large(
        tiff(PHOTO, tags={256: 20000, 257: 20000, 278: 2000}), "tiff", "268435456"
    ),
    "huge tile": too_large(
        tiff(PHOTO, tile=(96, 64), tags={322: 8192, 323: 8192}), "tiff", "64 MiB"
    ),
    "huge tags": too_large(tiff_of_overlapping_tags(), "tiff", "1 GiB of tags"),
    "many channels": too_large(tiff([[[0] * 65]]), "tiff", "64 channels"),
    "many chunks": too_large(webp_of_many_chunks(1_000_000), "webp", "1000000 chunks"),
    "many scans": too_large(of_many_scans(501), "jpeg", "500 scans"),
}


def value(db, expression, *arguments):
    return db.execute(f"SELECT {expression}", arguments).fetchone()[0]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_alike_everywhere(module_db, name):
    file, file_format, error, cause = FAULTS[name]
    info = module_db.execute("SELECT format, error FROM image_info(%b)", [file]).fetchone()
    for call in (
        "extract_signature(%b)",
        "extract_region_signature(%b, '(0,0),(5,5)')",
        "image_thumbnail(%b, 64)",
    ):
        with pytest.raises(error, match=cause) as raised:
            value(module_db, call, file)
        assert info == (file_format, raised.value.diag.message_primary)
        assert raised.value.diag.message_hint
    assert value(module_db, "try_extract_signature(%b)", file) is None


@pytest.mark.parametrize(
    "file",
    [of_many_scans(500), files.blank_png((1, 1_000_000)), files.blank_png((1_000_000, 1))],
    ids=["scans", "high", "wide"],
)
def test_an_image_at_a_limit_is_read(module_db, file):
    assert value(module_db, "(image_info(%b)).error", file) is None


@pytest.mark.parametrize(
    ("file", "end_marker"),
    [
        (jpeg(PHOTO), 2),
        (jpeg(PHOTO, progressive=True), 2),
        (png(PHOTO), 12),
        (gif(PHOTO), 1),
        (webp(PHOTO), 0),
    ],
    ids=["jpeg", "progressive", "png", "gif", "webp"],
)
def test_an_untidy_end_costs_nothing(module_db, file, end_marker):
    for untidy in (file[: len(file) - end_marker], file + b"\0\xff\xd8 and more" * 99):
        assert value(module_db, "extract_signature(%b) = extract_signature(%b)", untidy, file)


def test_stray_bytes_between_jpeg_segments_cost_nothing(module_db):
    file = jpeg(PHOTO)
    untidy = file.replace(b"\xff\xdb", b"stray\xff\xdb", 1)
    assert value(module_db, "extract_signature(%b) = extract_signature(%b)", untidy, file)


def test_an_unknown_scheme_is_not_swallowed(module_db):
    with pytest.raises(errors.InvalidParameterValue, match="unknown signature scheme"):
        value(module_db, "try_extract_signature('', 'foto')")


CALLS = [
    "extract_signature(%b)",
    "try_extract_signature(%b)",
    "image_info(%b)",
    "image_thumbnail(%b, 99)",
]
SLOW_FILE = files.blank_png((14000, 14000), files.PNG_RGBA)


@pytest.mark.parametrize("call", CALLS)
def test_a_timeout_is_not_swallowed(db, call):
    db.execute("SET statement_timeout = 30")
    with pytest.raises(errors.QueryCanceled, match="statement timeout"):
        value(db, call, SLOW_FILE)
    db.execute("RESET statement_timeout")
    assert value(db, call, jpeg(PHOTO)) is not None


def test_an_interrupt_that_is_no_cancel_lets_decoding_go_on(db):
    db.execute("SET client_connection_check_interval = 5")
    db.execute("SET statement_timeout = '60s'")
    assert value(db, "(image_info(%b)).width", files.blank_png((6000, 6000))) == 6000


def test_a_backend_can_be_terminated_while_it_decodes(db, module_db):
    def terminate():
        time.sleep(0.1)
        value(module_db, "pg_terminate_backend(%s)", db.info.backend_pid)

    thread = threading.Thread(target=terminate)
    thread.start()
    with pytest.raises(errors.OperationalError, match="administrator command"):
        db.execute(
            "SELECT image_info(%b || int4send(i)) FROM generate_series(1, 99) AS i", [SLOW_FILE]
        )
    thread.join()
    assert value(module_db, "1") == 1


def test_a_huge_png_takes_little_memory(db):
    value(db, "extract_signature(%b)", png(PHOTO))
    before = files.backend_kilobytes(db, "VmHWM")
    value(db, "extract_signature(%b)", files.blank_png((14000, 14000), interlaced=True))
    assert files.backend_kilobytes(db, "VmHWM") - before < 16 * 1024


def leave_room(db, kilobytes):
    most = (files.backend_kilobytes(db, "VmSize") + kilobytes) * 1024
    limit = f"prlimit --pid {db.info.backend_pid} --as={most}:"
    db.execute(f"COPY (SELECT WHERE false) TO PROGRAM '{limit}'")


@pytest.mark.parametrize(
    "file",
    [
        files.jpeg_claiming(jpeg(PHOTO, progressive=True), (12000, 12000)),
        webp(pictures.flat("red", (4000, 4000)), 0, lossless=True, method=0),
    ],
    ids=["jpeg", "webp"],
)
def test_a_lack_of_memory_is_not_swallowed(db, file):
    value(db, "extract_signature(%b)", png(PHOTO))
    leave_room(db, 32 * 1024)
    for call in CALLS:
        with pytest.raises(errors.OutOfMemory):
            value(db, call, file)


def test_a_good_image_is_never_taken_for_a_bad_one_however_little_memory_is_left(db):
    """libwebp calls it damage when it has room for the colors and none for the alpha."""
    picture = pictures.flat("red", (2000, 2000))
    picture.putalpha(PHOTO.convert("L").resize(picture.size))
    file = webp(picture, 0, method=0)
    value(db, "extract_signature(%b)", png(PHOTO))
    outcomes = set()
    for megabytes in range(8, 72, 4):
        leave_room(db, megabytes * 1024)
        try:
            outcomes.add(value(db, "try_extract_signature(%b) IS NOT NULL", file))
        except errors.OutOfMemory:
            outcomes.add("out of memory")
    assert outcomes == {"out of memory", True}


def test_memory_stays_flat(db):
    profile = files.rgb_profile(files.DISPLAY_P3, 2.2)
    good = [pictures.oriented(PHOTO, 6, save, icc_profile=profile) for save in (jpeg, png, webp)]
    good += [gif(PHOTO), pictures.encode(PHOTO, "TIFF", icc_profile=profile)]
    query = """SELECT count(try_extract_signature(image || int4send(i)))
               FROM unnest(%b::bytea[]) AS image, generate_series(1, %s::integer) AS i"""
    mixed = good + [halved(file) for file in good]
    db.execute("SET jit = off")
    db.execute(query, [mixed, 20])
    before = files.backend_kilobytes(db, "RssAnon")
    assert db.execute(query, [mixed, 300]).fetchone()[0] == 300 * len(good)
    assert files.backend_kilobytes(db, "RssAnon") - before < 1024
