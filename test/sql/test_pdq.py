"""Scheme pdq against PDQ's definition in floating point, and against its reference hasher."""

import numpy as np
import psycopg
import pytest
from PIL import Image

import image_files
import pictures
from plans import by_index, by_sequential_scan

ORIENTATIONS = [
    None,
    Image.ROTATE_90,
    Image.ROTATE_180,
    Image.ROTATE_270,
    Image.FLIP_TOP_BOTTOM,
    Image.FLIP_LEFT_RIGHT,
    Image.TRANSPOSE,
    Image.TRANSVERSE,
]


def blur_and_shrink(size):
    """As a matrix: two boxes of half a cell, and then the middle of each of 64 cells."""
    width = -(-size // 128)
    ahead = np.arange(size) - np.arange(size)[:, None]
    box = (ahead >= -((width - 1) // 2)) & (ahead <= width // 2)
    box = box / box.sum(axis=1, keepdims=True)
    return box[(2 * np.arange(64) + 1) * size // 128] @ box


def by_definition(picture):
    luma = np.asarray(picture.convert("RGB"), float) @ [0.299, 0.587, 0.114]
    if max(luma.shape) > 512:
        luma = luma[np.ix_(*(np.arange(512) * size // 512 for size in luma.shape))]
    cells = blur_and_shrink(luma.shape[0]) @ luma @ blur_and_shrink(luma.shape[1]).T
    waves = np.cos(np.pi / 128 * np.outer(np.arange(1, 17), 2 * np.arange(64) + 1))
    terms = (waves @ cells @ waves.T).ravel()
    steps = sum((abs(np.diff(cells, axis=axis)) * 100 / 255).astype(int).sum() for axis in (0, 1))
    bits = np.packbits((terms > np.sort(terms)[127])[::-1])
    return f"pdq:{bits.tobytes().hex()}", min(100, steps // 90)


def pattern(width, height, contrast):
    """Integer arithmetic, so that no library's version changes a pixel."""
    y, x = np.indices((height, width))
    levels = (x * x // 37 + y * y // 53 + x * y // 29 + 3 * (x ^ 2 * y)) % 256
    return Image.fromarray((levels * contrast // 100).astype(np.uint8))


def bits_apart(a, b):
    return (int(a[4:], 16) ^ int(b[4:], 16)).bit_count()


def hash_of(db, file):
    [row] = db.execute("SELECT extract_signature(%(f)b, 'pdq'), pdq_quality(%(f)b)", {"f": file})
    return row


def variants_of(db, file):
    return [sig for (sig,) in db.execute("SELECT pdq_variants(%b)", [file])]


# What Meta's pdq-photo-hasher prints for these patterns, saved as PNG.
REFERENCE = {
    (5, 7, 100): ("294a6b5ad6b594a5d6b594a56b5a6b5ace7394a5318c94a594a56b5a294a6b5a", 21),
    (64, 64, 100): ("e9216b165dadad014a522eaeaf82ca46aabebb93cac1b1112eb7ee445550eaae", 100),
    (200, 129, 100): ("93172b335256b4b20587ec3ee006e7ef1f86af984f98c2115fc06c1969f9b781", 100),
    (300, 511, 12): ("7d01b9f0b070e07bc276e6e21fc21fe23be2b0733003fe01ff00d703c61fc736", 100),
    (513, 3, 100): ("70da8d358f25b4d772c84b2870da8d358f25b4d772c84b2870da8d358f25b4d7", 100),
    (1500, 1001, 20): ("ba1a0aeb0c8fa10dd0db900f2031020b38af502eb64f7b3ff31e77f53bd26f50", 39),
}


@pytest.mark.parametrize("shape", REFERENCE)
def test_hash_and_quality_are_the_reference_hashers(module_db, shape):
    digits, quality = REFERENCE[shape]
    assert hash_of(module_db, pictures.png(pattern(*shape))) == (f"pdq:{digits}", quality)


@pytest.mark.parametrize(
    "size", [(64, 64), (129, 100), (384, 256), (512, 512), (513, 40), (1201, 900)]
)
@pytest.mark.parametrize("encode", [pictures.png, pictures.jpeg])
def test_photos_follow_the_definition(module_db, size, encode):
    file = encode(pictures.photo(size[0], size))
    sig, quality = hash_of(module_db, file)
    expected_sig, expected_quality = by_definition(pictures.decode(file))
    # Luma is rounded to whole levels, which may swap the terms next to the median.
    assert bits_apart(sig, expected_sig) <= 4
    assert abs(quality - expected_quality) <= 2


def test_variants_are_the_hashes_of_the_eight_orientations(module_db):
    """At 64 x 64 nothing is blurred or left out, so they agree exactly."""
    picture = pattern(64, 64, 100)
    turned = [picture if way is None else picture.transpose(way) for way in ORIENTATIONS]
    expected = [by_definition(each)[0] for each in turned]
    assert len(set(expected)) == 8
    assert variants_of(module_db, pictures.png(picture)) == expected


def test_pixels_count_as_stored_and_a_variant_finds_the_upright_copy(module_db):
    picture = pictures.photo(1, (384, 256))
    tagged = pictures.oriented(picture, 6, pictures.png)
    upright, _ = hash_of(module_db, pictures.png(picture))
    untagged = pictures.png(Image.fromarray(np.asarray(pictures.decode(tagged))))
    assert hash_of(module_db, tagged) == hash_of(module_db, untagged)
    assert bits_apart(hash_of(module_db, tagged)[0], upright) > 90
    assert min(bits_apart(sig, upright) for sig in variants_of(module_db, tagged)) <= 31

    linear = image_files.rgb_profile(image_files.DISPLAY_P3, 1.0)
    assert hash_of(module_db, pictures.png(picture, icc_profile=linear))[0] == upright


def test_a_region_has_the_hash_of_its_crop(module_db):
    picture = pictures.photo(2, (900, 700))
    [(sig,)] = module_db.execute(
        "SELECT extract_region_signature(%b, '(100,50),(800,450)', 'pdq')", [pictures.png(picture)]
    )
    assert sig == hash_of(module_db, pictures.png(picture.crop((100, 50, 800, 450))))[0]


@pytest.mark.parametrize("picture", [pictures.flat((9, 99, 200), (300, 200)), pattern(4, 80, 100)])
def test_flat_and_tiny_images_have_no_bits_and_no_quality(module_db, picture):
    assert hash_of(module_db, pictures.png(picture)) == ("pdq:" + 64 * "0", 0)


def test_unreadable_images(module_db):
    cut = pictures.jpeg(pictures.photo(3))[:2000]
    assert module_db.execute("SELECT try_extract_signature(%b, 'pdq')", [cut]).fetchone() == (None,)
    for call in ("extract_signature(%b, 'pdq')", "pdq_quality(%b)", "pdq_variants(%b)"):
        with pytest.raises(psycopg.errors.InvalidBinaryRepresentation, match="cut short"):
            module_db.execute(f"SELECT {call}", [cut])


def test_a_partners_hash_matches_within_exactly_31_bits(db):
    random = np.random.default_rng(1)
    query = int.from_bytes(random.bytes(32), "big")
    db.execute("CREATE TABLE t (bits int, sig bitsignature(pdq))")
    db.execute("CREATE INDEX ON t USING skgraph (sig)")
    for bits in range(257):
        flipped = sum(1 << int(bit) for bit in random.permutation(256)[:bits])
        db.execute("INSERT INTO t VALUES (%s, %s)", [bits, f"pdq:{query ^ flipped:064X}"])
    near = f"""SELECT bits, emd(sig, 'pdq:{query:064x}') FROM t
               WHERE emd_within(sig, 'pdq:{query:064x}', 31 / 256.0) ORDER BY bits"""
    assert by_index(db, near) == by_sequential_scan(db, near) == [(n, n / 256) for n in range(32)]
