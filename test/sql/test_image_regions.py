"""Signatures of parts of images, and images that one statement uses more than once."""

import psycopg
import pytest

import pictures
from pictures import jpeg, png

PHOTO = pictures.photo(1)


def whole(db, file):
    return db.execute("SELECT extract_signature(%b)::text", [file]).fetchone()[0]


def part(db, file, corners):
    query = "SELECT extract_region_signature(%b, box(point(%s, %s), point(%s, %s)))::text"
    return db.execute(query, [file, *map(float, corners)]).fetchone()[0]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_is_a_crop_of_the_upright_image(module_db, orientation):
    file = pictures.oriented(PHOTO, orientation, png)
    for corners in ((31, 20, 250, 101), (383, 0, 384, 1), (0, 0, 384, 256)):
        assert part(module_db, file, corners) == whole(module_db, png(PHOTO.crop(corners)))


@pytest.mark.parametrize(
    ("corners", "clipped"),
    [
        ((-50, -50, 100, 90), (0, 0, 100, 90)),
        ((300, 200, 1e30, "inf"), (300, 200, 384, 256)),
        (("-inf", "-inf", "inf", "inf"), (0, 0, 384, 256)),
        ((10.7, 20.2, 99.1, 80.5), (10, 20, 100, 81)),
    ],
)
def test_a_box_is_clipped_to_the_pixels_that_it_covers(module_db, corners, clipped):
    assert part(module_db, png(PHOTO), corners) == whole(module_db, png(PHOTO.crop(clipped)))


@pytest.mark.parametrize(
    ("corners", "message"),
    [
        ((384, 0, 500, 100), "outside the image of 384 x 256"),
        ((-90, -90, 0, 50), "outside the image"),
        ((0, 1e20, 10, 2e20), "outside the image"),
        ((5, 5, 5, 50), "no area"),
        ((5, 5, "nan", 50), "no area"),
    ],
)
def test_a_box_without_pixels_is_an_error(module_db, corners, message):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=message):
        part(module_db, jpeg(PHOTO), corners)


def test_a_photo_pasted_into_a_large_jpeg_is_found_by_its_box(module_db):
    large = pictures.photo(99).resize((3200, 2400))
    large.paste(PHOTO, (1001, 703))
    query = part(module_db, jpeg(large), (1001, 703, 1385, 959))
    found, *others = (
        module_db.execute(
            "SELECT extract_signature(%b) <-> %s::bitsignature", [png(pictures.photo(seed)), query]
        ).fetchone()[0]
        for seed in range(1, 12)
    )
    assert found < min(others) / 2


def test_what_a_statement_remembers_never_shows(module_db):
    """Files of one length follow each other, and every call also sees what the others decoded."""
    files = [jpeg(pictures.photo(seed).resize((1100, 600))) for seed in range(3)]
    files = [file.ljust(max(map(len, files)), b"\0") for file in files]
    calls = [
        "image_thumbnail(image, 700)",
        "extract_region_signature(image, '(0,0),(90,70)')::text",
        "extract_signature(image, 'copy')::text",
        "image_thumbnail(image, 256)",
        "extract_signature(image)::text",
        "extract_regions(image)::text",
        "image_info(image)::text",
        "region_query(image)::text",
        "region_query(image, '(0,0),(90,70)')::text",
        "try_extract_signature(image, 'color')::text",
    ]
    query = "SELECT {} FROM unnest(%b::bytea[]) AS image"
    alone = [
        [module_db.execute(query.format(call), [[file]]).fetchone()[0] for call in calls]
        for file in files
    ]
    order = [0, 0, 1, 0, 2, 2, 1]
    for first in range(len(calls)):
        rows = module_db.execute(
            query.format(", ".join(calls[first:])), [[files[i] for i in order]]
        )
        assert [list(row) for row in rows] == [alone[i][first:] for i in order]


def test_memos_outlive_errors_and_end_with_their_transaction(module_db):
    files = [png(pictures.photo(seed, (40, 30))) for seed in range(6)]
    expected = [whole(module_db, file) for file in files]
    for force_rollback in (False, True, False):
        with module_db.transaction(force_rollback=force_rollback):
            for number in (0, 1, 0, 2, 3, 4, 5, 0, 5):
                with pytest.raises(psycopg.DataError, match="cut short"), module_db.transaction():
                    whole(module_db, files[number][:99])
                assert whole(module_db, files[number]) == expected[number]


def test_large_files_are_told_apart_and_remembered_within_a_cap(db):
    """Zeros after a file's end make it large. Those over 32 MiB are not copied."""
    files = [png(pictures.photo(seed, (40, 30))) for seed in range(4)]
    expected = [whole(db, file) for file in files]
    files = [file.ljust(9999, b"\0") for file in files]
    padded = "SELECT extract_signature(%b || convert_to(repeat('12345678', %s::integer), 'UTF8'))"
    held = "SELECT total_bytes FROM pg_backend_memory_contexts WHERE name = 'rbir image memo'"
    with db.transaction():
        for number, megabytes in [(0, 20), (1, 20), (2, 20), (3, 20), (0, 33), (1, 33), (0, 33)]:
            found = db.execute(padded, [files[number], megabytes << 17]).fetchone()[0]
            assert found == expected[number]
            assert 20 << 20 < db.execute(held).fetchone()[0] < 65 << 20
    assert db.execute(held).fetchone()[0] < 5 << 20
