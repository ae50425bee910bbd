"""The frames of animations and the pages of documents, against the pictures they were made of."""

import numpy as np
import pytest
from PIL import Image
from psycopg import errors

import pictures
from resources import check_cancelling

SIZE = (96, 64)
LOSSLESS = {"GIF": {}, "PNG": {}, "WEBP": {"lossless": True, "method": 0}, "TIFF": {}}


def scene(seed, size=SIZE):
    """Of few colors, so that a GIF keeps them all."""
    return pictures.photo(seed, size).quantize(64).convert("RGB")


def blank(level):
    """Encoders merge equal frames."""
    return pictures.flat((level, level, level), SIZE)


def sample(db, file, *most):
    rows = db.execute(f"SELECT * FROM sample_frames(%b{', %s' * len(most)})", [file, *most])
    return dict(rows.fetchall())


def value(db, call, *arguments):
    return db.execute(f"SELECT {call}", arguments).fetchone()[0]


def assert_shows(file, picture):
    assert np.array_equal(pictures.decode(file).convert("RGB"), picture)


@pytest.mark.parametrize("kind", LOSSLESS)
def test_each_frame_is_the_picture_that_went_in(module_db, kind):
    frames = [scene(seed) for seed in range(4)]
    frames.append(frames[-1].copy())
    frames[-1].paste("red", (30, 20, 40, 30))
    file = pictures.animation(frames, kind, **LOSSLESS[kind])
    sampled = sample(module_db, file)
    assert value(module_db, "image_frames(%b)", file) == 5
    assert list(sampled) == [1, 2, 3, 4, 5]
    for number, picture in enumerate(frames, 1):
        assert_shows(sampled[number], picture)
        assert value(module_db, "image_frame(%b, %s)", file, number) == sampled[number]
    assert value(module_db, "extract_signature(%b) = extract_signature(%b)", file, sampled[1])


def test_pages_may_differ_in_size(module_db):
    pages = [scene(1), scene(2, (40, 300)), scene(3, (1, 1))]
    file = pictures.animation(pages, "TIFF")
    for number, page in enumerate(pages, 1):
        assert_shows(value(module_db, "image_frame(%b, %s)", file, number), page)


@pytest.mark.parametrize("encode", [pictures.jpeg, pictures.png, pictures.gif, pictures.webp])
def test_a_still_image_is_its_own_only_frame(module_db, encode):
    file = encode(scene(1))
    assert value(module_db, "image_frames(%b)", file) == 1
    assert value(module_db, "image_frame(%b, 1)", file) == file
    assert sample(module_db, file, 1) == {1: file}


def test_the_sample_has_a_picture_that_flashes_among_blank_frames(module_db):
    frames = [blank(255 - number % 20) for number in range(200)]
    frames[77] = scene(1)
    sampled = sample(module_db, pictures.animation(frames, "GIF", duration=20), 6)
    assert len(sampled) == 6
    assert {1, 78} <= sampled.keys()
    assert_shows(sampled[78], scene(1))


def test_the_sample_has_a_faint_picture_that_stays_among_loud_frames(module_db):
    frames = [scene(seed) for seed in range(40)]
    frames[17] = Image.blend(frames[0], frames[17], 0.05)
    for shown, is_sampled in ((20, False), (500, True)):
        durations = [shown if number == 17 else 20 for number in range(40)]
        file = pictures.animation(frames, "PNG", duration=durations)
        assert (18 in sample(module_db, file, 8)) == is_sampled


def test_the_sample_has_each_of_few_pictures_once(module_db):
    scenes = [scene(seed) for seed in range(3)]
    file = pictures.animation([scenes[2 if n == 50 else n % 2] for n in range(99)], "GIF")
    assert sorted((n - 1) % 2 if n != 51 else 2 for n in sample(module_db, file)) == [0, 1, 2]
    assert list(sample(module_db, file, 1)) == [1]


def test_errors(module_db):
    file = pictures.animation([scene(1), scene(2)], "GIF")
    for number in (0, 3, -(2**31)):
        with pytest.raises(errors.InvalidParameterValue, match=f"has no frame {number}"):
            value(module_db, "image_frame(%b, %s)", file, number)
    with pytest.raises(errors.InvalidParameterValue, match="at least 1"):
        sample(module_db, file, 0)
    for call in ("image_frames(%b)", "image_frame(%b, 2)", "sample_frames(%b, 1)"):
        with pytest.raises(errors.InvalidBinaryRepresentation, match="cut short"):
            value(module_db, call, file[:-100])
        with pytest.raises(errors.InvalidBinaryRepresentation, match="empty"):
            value(module_db, call, b"")


def test_sampling_can_be_cancelled(db):
    frames = [pictures.flat((level, 0, 0), (700, 700)).quantize() for level in range(40)]
    db.execute("CREATE TABLE t AS SELECT %b AS file", [pictures.animation(frames, "GIF")])
    check_cancelling(db, "SELECT count(*) FROM t, sample_frames(file, 20)")
