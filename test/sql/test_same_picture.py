"""same_picture says yes to what saving and resizing do, and no to the smallest real change."""

import functools
import io
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from psycopg import errors

import image_files
import pictures
from pictures import gif, jpeg, png, webp
from spares import saving, subjects
from spares.saving import scaled

Resampling = Image.Resampling
PHOTO = pictures.photo(1, (601, 403))
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
WIDE = image_files.rgb_profile(image_files.DISPLAY_P3, 2.2)
SWAPPED = image_files.rgb_profile(image_files.SRGB[:, [2, 0, 1]], 2.2)


@pytest.fixture(scope="module")
def same(module_db):
    def ask(a, b):
        query = "SELECT same_picture(%(a)b, %(b)b), same_picture(%(b)b, %(a)b)"
        forth, back = module_db.execute(query, {"a": a, "b": b}).fetchone()
        assert forth == back
        return forth

    return ask


@functools.cache
def receipt(total, size=16, ink=BLACK):
    page = Image.new("RGB", (500, 400), "white")
    for line in range(8):
        page = subjects.written(
            page, (30, 20 + 36 * line), f"Week {line}  {37 * line}.00", size, ink
        )
    return subjects.written(page, (200, 340), f"Total {total}", size, ink)


def frames(file_format, *images, **options):
    file = io.BytesIO()
    images[0].save(file, file_format, save_all=True, append_images=images[1:], **options)
    return file.getvalue()


@pytest.mark.parametrize("copy", saving.COPIES)
def test_copies(same, copy):
    for seed, picture in enumerate([PHOTO, receipt("1,284.10", 20)]):
        assert same(png(picture), copy(picture, Random(seed)))


@pytest.mark.parametrize("method", list(Resampling))
def test_every_filter_on_sharp_edges(same, method):
    page = receipt("1,284.10", 20)
    for scale in (0.6, 0.75, 1.5):
        assert same(png(page), jpeg(scaled(page, scale, method), 85))


def test_shrinking_by_a_whole_factor_that_leaves_a_rest(same):
    page = receipt("1,284.10", 30).crop((0, 0, 499, 397))
    for factor in (2, 3):
        assert same(png(page), jpeg(page.reduce(factor), 75))
        assert same(png(page), pictures.oriented(page.reduce(factor), 6))


def test_shrinking_in_linear_light(same):
    page = receipt("1,284.10", 20).convert("L")
    light = page.point([(v / 255) ** 2.2 for v in range(256)], "F").resize((300, 240))
    levels = [round(255 * min(1, max(0, v)) ** (1 / 2.2)) for v in light.getdata()]
    assert same(png(page), png(Image.frombytes("L", light.size, bytes(levels))))


def test_an_enlargement_of_a_small_copy(same):
    assert same(png(PHOTO), jpeg(PHOTO.resize((300, 201)).resize((902, 605))))


def test_a_coarse_enlargement_of_a_picture_with_one_detail(same):
    soft = pictures.photo(4, (300, 200)).filter(ImageFilter.GaussianBlur(1))
    source, twin = (subjects.written(soft, (99, 99), year, 11, WHITE) for year in ("2018", "2016"))
    copy = jpeg(scaled(source, 1.25, Resampling.LANCZOS), 40)
    assert same(png(source), copy)
    assert not same(png(twin), copy)


def test_a_faint_tint_under_the_noise_of_an_earlier_saving(same):
    noisy = subjects.grainy(pictures.photo(0, (300, 200)), Random(1), 30)
    source = ImageEnhance.Color(noisy).enhance(1.5)
    bluer = source.point([*range(256)] * 2 + [min(255, level + 7) for level in range(256)])
    copy = jpeg(saving.decoded(jpeg(scaled(source, 0.6, Resampling.BOX), 60)), 92)
    assert same(png(source), copy)
    assert not same(png(bluer), copy)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_turned_upright(same, orientation):
    assert same(pictures.oriented(PHOTO, orientation), jpeg(PHOTO.reduce(2), 70))
    assert not same(jpeg(PHOTO.transpose(pictures.STORED_AS[orientation])), jpeg(PHOTO))


@pytest.mark.parametrize("ink", [BLACK, (110, 110, 110), (200, 20, 20)])
@pytest.mark.parametrize("other", ["1,264.10", "1,234.10", "1,284.70", "1,284.10."])
def test_one_digit(same, ink, other):
    for size, scale, quality in ((11, 1, 60), (16, 1, 75), (22, 0.5, 70)):
        copy = jpeg(scaled(receipt("1,284.10", size, ink), scale, Resampling.LANCZOS), quality)
        assert same(jpeg(receipt("1,284.10", size, ink)), copy)
        assert not same(jpeg(receipt(other, size, ink)), copy)


def stamped(text):
    return subjects.written(PHOTO.resize((320, 214)), (90, 100), text, 11, WHITE)


@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
@pytest.mark.parametrize("method", [Resampling.LANCZOS, Resampling.BILINEAR, Resampling.HAMMING])
def test_a_digit_that_only_the_coefficients_show(same, method, orientation):
    """Type of 6 pixels, on a photo. It is illegible, but no other digit rounds to these values."""
    source = stamped("12 May 2018")
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = source.transpose(pictures.STORED_AS[orientation]) if orientation > 1 else source
    copy = jpeg(scaled(stored, 0.55, method), 70, exif=exif)
    assert same(png(source), copy)
    for other in ("12 May 2016", "12 May 2013", "17 May 2018"):
        assert not same(png(stamped(other)), copy)


def test_a_digit_at_the_edge(same):
    def dated(year):
        return subjects.written(PHOTO.resize((320, 214)), (90, 0), year, 11, WHITE)

    copy = jpeg(scaled(dated("2018"), 0.55, Resampling.LANCZOS), 70)
    assert same(png(dated("2018")), copy)
    assert not same(png(dated("2016")), copy)


def test_a_thin_border(same):
    framed = ImageOps.expand(ImageOps.crop(PHOTO, 4), 4, "white")
    assert not same(png(PHOTO), jpeg(scaled(framed, 0.5, Resampling.LANCZOS), 80))


def test_a_digit_under_the_noise_of_an_earlier_saving(same):
    def dated(year):
        return subjects.written(PHOTO.resize((320, 214)), (200, 60), year, 11, (225, 225, 225))

    copy = jpeg(saving.decoded(jpeg(scaled(dated("2018"), 0.6, Resampling.LANCZOS), 60)), 90)
    assert same(png(dated("2018")), copy)
    assert not same(png(dated("2016")), copy)


def test_halved_and_then_shrunk_with_aliasing(same):
    """As phones and browsers do it."""

    def marked(digit):
        return subjects.written(PHOTO.resize((1202, 806)), (300, 300), digit, 20, WHITE)

    half = marked("8").reduce(2)
    copy = half.transform((560, 376), Image.Transform.EXTENT, (0, 0, 601, 403), Resampling.BILINEAR)
    assert same(png(marked("8")), jpeg(copy, 85))
    assert not same(png(marked("6")), jpeg(copy, 85))


def test_an_encoder_that_drops_values_to_save_bits(same):
    steps = np.reshape(Image.open(io.BytesIO(jpeg(PHOTO, 70))).quantization[0], (8, 8))
    cosines = np.cos(np.outer(range(8), np.arange(1, 16, 2)) * np.pi / 16) / 2
    cosines[0] /= 2**0.5

    def picture_of(values):
        levels = (cosines.T @ (values * steps) @ cosines).swapaxes(1, 2).reshape(208, 320)
        return Image.fromarray((levels + 128).round().clip(0, 255).astype(np.uint8))

    def values_of(text):
        levels = np.asarray(stamped(text).convert("L"))[:208] - 128.0
        values = cosines @ levels.reshape(26, 8, 40, 8).swapaxes(1, 2) @ cosines.T / steps
        values[13, 30, 5, 6] = 0.95
        return values

    values = values_of("12 May 2018")
    copy = jpeg(picture_of(np.where((abs(values) < 1) & (steps > 15), 0, values.round())), 70)
    assert same(png(picture_of(values)), copy)
    assert not same(png(picture_of(values_of("12 May 2016"))), copy)


def test_chroma_that_was_spread_over_an_odd_width(same):
    """As FFmpeg does. Repeating each sample makes a JPEG encoder store just those."""

    def spotted(color):
        picture = PHOTO.copy()
        picture.paste((220, 40, 40), (570, 200, 580, 210))
        for left in range(440, 590, 24):
            picture.paste((144, 120, 128), (left, 40, left + 12, 120))
            picture.paste((112, 136, 128), (left + 12, 40, left + 24, 120))
        picture.paste(color, (500, 340, 514, 354))
        return picture

    luma, *chroma = spotted((128,) * 3).convert("YCbCr").split()
    spread = [one.resize((173, 116)).resize((346, 232), Resampling.NEAREST) for one in chroma]
    planes = [luma.resize((345, 232)), *(one.crop((0, 0, 345, 232)) for one in spread)]
    copy = jpeg(Image.merge("YCbCr", planes), 90)
    assert same(png(spotted((128,) * 3)), copy)
    assert not same(png(spotted((190, 104, 90))), copy)
    assert not same(png(spotted((140, 122, 128))), copy)


def test_two_copies_of_which_one_had_its_size_rounded(same):
    assert same(jpeg(PHOTO.reduce(2), 75), jpeg(scaled(PHOTO, 0.66, Resampling.LANCZOS), 80))
    cropped = scaled(PHOTO.crop((0, 0, 597, 400)), 0.66, Resampling.LANCZOS)
    assert not same(jpeg(PHOTO.reduce(2), 75), jpeg(cropped, 80))


def test_print_that_differs_from_its_ground_in_hue_alone(same):
    def sign(total):
        picture = Image.new("RGB", (300, 120), (40, 150, 60))
        for top, text in ((10, "Due by Monday"), (40, "Account 5512"), (70, total)):
            picture = subjects.written(picture, (20, top), text, 16, (220, 55, 70))
        return picture

    assert same(png(sign("481.20")), png(scaled(sign("481.20"), 0.75, Resampling.BICUBIC)))
    for copy in (*saving.COPIES, lambda picture, _: jpeg(picture, 90)):
        assert not same(jpeg(sign("461.20"), 95), copy(sign("481.20"), Random(1)))


@pytest.mark.parametrize("dither", list(Image.Dither)[::3])
@pytest.mark.parametrize("file_format", ["GIF", "PNG"])
def test_reduced_to_a_palette(same, file_format, dither):
    def reduced(picture):
        return frames(file_format, picture.quantize(palette=picture.quantize(), dither=dither))

    source = stamped("Monday")
    for copy in (reduced(source), reduced(scaled(source, 0.7, Resampling.BICUBIC))):
        assert same(jpeg(source), copy)
        assert not same(jpeg(stamped("Friday")), copy)
        assert not same(jpeg(ImageEnhance.Color(source).enhance(1.2)), copy)
        assert not same(jpeg(ImageEnhance.Brightness(source).enhance(1.05)), copy)
    muted = ImageEnhance.Color(source).enhance(0.2)
    assert not same(jpeg(muted), frames(file_format, muted.convert("L")))


def test_a_blue_link(same):
    """On white its chroma is clipped, and on dark gray it has nothing but chroma."""

    def link(total, ground):
        page = subjects.written(Image.new("RGB", (300, 99), ground), (9, 9), "Due", 15, (99,) * 3)
        return subjects.written(page, (90, 40), total, 15, (0, 0, 238))

    for orientation in (1, 6):
        exif = Image.Exif()
        exif[0x0112] = orientation
        page = link("481.20", "white")
        stored = page.transpose(pictures.STORED_AS[6]) if orientation == 6 else page
        assert same(png(page), jpeg(stored, 60, exif=exif, subsampling=orientation % 2 + 1))
    dark = link("481.20", (27, 27, 27))
    for copy in (png(dark), jpeg(dark, 90, subsampling=0)):
        assert same(png(dark), copy)
        assert not same(png(link("461.20", (27, 27, 27))), copy)


def test_colors_at_their_limit(same):
    """Blue is 0 throughout, so a codec's noise in it is cut off on one side."""
    red, green, blue = PHOTO.resize((300, 200)).split()
    yellow = Image.merge("RGB", (ImageOps.autocontrast(red, 20), green, blue.point(lambda _: 0)))
    assert same(png(yellow), jpeg(yellow, 50))
    assert not same(png(ImageEnhance.Contrast(yellow).enhance(1.1)), jpeg(yellow, 50))


@pytest.mark.parametrize("amount", ["75.00", "125.00", "375.00"])
def test_one_line_of_print_shrunk_with_overshoot(same, amount):
    screen = Image.new("RGB", (375, 812), "white")
    screen = subjects.written(screen, (20, 30), "Payment sent", 28, (0, 120, 0))
    screen = subjects.written(screen, (120, 300), amount, 20, BLACK)
    assert same(png(screen), jpeg(scaled(screen, 0.75, Resampling.LANCZOS), 75))


def test_print_too_small_to_read_proves_nothing(same):
    assert not same(png(receipt("1,284.10")), png(receipt("1,284.10").resize((100, 80))))
    assert same(png(PHOTO), png(PHOTO.resize((120, 80))))
    assert not same(png(PHOTO), png(PHOTO.resize((12, 8))))


@pytest.mark.parametrize("twins", subjects.TWINS)
def test_twins(same, twins):
    for seed in range(2):
        first, second = twins(PHOTO, Random(seed))
        assert not same(jpeg(first), jpeg(second))
        assert not same(jpeg(first), jpeg(scaled(second, 0.75, Resampling.BICUBIC), 80))


@pytest.mark.parametrize(
    "edit",
    [
        lambda photo: photo.convert("L"),
        lambda photo: photo.resize((601, 390)),
        lambda photo: photo.crop((0, 0, 600, 402)),
        lambda photo: ImageOps.crop(photo, (3, 2)).resize(photo.size),
        lambda photo: ImageOps.expand(photo, (3, 2)),
        lambda photo: photo.filter(ImageFilter.GaussianBlur(2)),
        lambda photo: ImageEnhance.Color(photo).enhance(1.2),
        lambda photo: ImageEnhance.Brightness(photo).enhance(1.03),
    ],
)
def test_edits(same, edit):
    assert not same(jpeg(PHOTO), jpeg(edit(PHOTO)))


def test_a_gray_picture_is_not_one_with_a_faint_tint(same):
    gray = PHOTO.convert("L")
    tinted = gray.convert("RGB")
    tinted.paste(
        tinted.crop((99, 99, 111, 111)).point([*range(256)] * 2 + [*range(9, 265)]), (99, 99)
    )
    assert not same(png(gray), jpeg(tinted))
    assert same(png(gray), webp(gray.convert("RGB")))


def test_a_small_object_of_another_tint(same):
    def shot(color):
        picture = Image.new("RGB", (272, 300), "white")
        picture.paste(color, (41, 140, 231, 158))
        return picture

    assert same(jpeg(shot((60, 60, 70)), 90), png(shot((60, 60, 70))))
    assert not same(jpeg(shot((60, 60, 70)), 90), png(shot((67, 56, 70))))


def test_two_exposures_differ_by_their_grain_alone(same):
    for scene in (PHOTO, pictures.flat((235, 235, 230), (300, 400))):
        first, second = (subjects.grainy(scene, Random(seed), 4) for seed in range(2))
        assert not same(jpeg(first, 92), jpeg(second, 92))
        assert same(jpeg(first, 92), jpeg(first, 70))


def test_a_coarse_jpeg_has_blocks_in_place_of_the_grain(same):
    source = subjects.grainy(pictures.photo(26), Random(0), 2)
    assert same(png(source), jpeg(source, 40))


def test_flat_colors(same):
    assert same(png(pictures.flat((30, 60, 200))), jpeg(pictures.flat((30, 60, 200)), 60))
    assert not same(png(pictures.flat((90, 90, 90))), png(pictures.flat((91, 91, 91))))
    assert not same(jpeg(pictures.flat((0, 0, 12))), jpeg(pictures.flat(BLACK)))


@pytest.mark.parametrize("file_format", ["PNG", "TIFF"])
def test_what_rounding_to_8_bits_hides(same, file_format):
    def deep(gray, label=0):
        samples = np.asarray(gray).astype(np.uint16) * 257
        samples[40:80, 40:80] += label
        file = io.BytesIO()
        Image.fromarray(samples).save(file, file_format)
        return file.getvalue()

    black, gray = Image.new("L", (200, 150)), PHOTO.convert("L").point(lambda v: min(v, 254))
    assert not same(deep(black, 7), deep(black, 27))
    assert not same(deep(gray, 7), deep(gray, 27))
    assert not same(deep(black, 7), png(black))
    assert not same(deep(gray.reduce(2)), png(gray))
    assert same(deep(black, 7), deep(black, 7))
    assert same(deep(gray, 7), jpeg(gray))


@pytest.mark.parametrize("alpha", [0, 1])
def test_invisible_pictures(same, alpha):
    first, second = PHOTO.copy(), ImageEnhance.Brightness(PHOTO).enhance(0.99)
    first.putalpha(alpha)
    second.putalpha(alpha)
    assert not same(png(first), png(second))
    assert same(png(first), png(first))


def test_transparency(same):
    cutout = pictures.cutout(1)
    assert same(png(cutout), webp(cutout.resize((160, 160))))
    assert same(png(PHOTO.convert("RGBA")), jpeg(PHOTO))
    hidden = cutout.copy()
    hidden.paste(
        (255, 0, 0, 0), mask=cutout.getchannel("A").point(lambda alpha: 255 * (alpha == 0))
    )
    assert same(png(cutout), png(hidden))
    assert same(png(cutout), frames("TIFF", cutout))
    assert same(png(cutout), frames("WEBP", cutout, lossless=True))
    other = pictures.photo(2, cutout.size)
    other.paste(cutout, mask=cutout.getchannel("A").point(lambda alpha: 255 * (alpha > 0)))
    other.putalpha(cutout.getchannel("A"))
    assert same(png(other), png(hidden))
    assert not same(png(other), png(cutout))

    white = Image.new("RGBA", cutout.size, "white")
    assert not same(png(cutout), png(Image.alpha_composite(white, cutout)))
    assert not same(png(pictures.logo(1, "white")), png(pictures.logo(2, "white")))
    assert not same(png(pictures.logo(1, "white")), png(white))


def test_a_color_profile_that_was_dropped(same):
    muted = ImageEnhance.Color(PHOTO).enhance(0.6)
    assert same(jpeg(muted, icc_profile=WIDE), jpeg(muted.reduce(2), 80))
    assert not same(jpeg(PHOTO, icc_profile=SWAPPED), jpeg(PHOTO))


def test_later_frames(same):
    a, b, c = (pictures.photo(seed, (120, 90)).quantize().convert("RGB") for seed in range(3))
    marked = c.copy()
    ImageDraw.Draw(marked).rectangle((60, 40, 63, 43), fill="white")
    clip = frames("GIF", a, b, c, duration=200)
    assert same(clip, frames("WEBP", a, b, c, duration=200, quality=90))
    assert same(clip, frames("PNG", a, b, c, duration=200))
    for other in ((a, b, marked), (a, c, b), (a, b)):
        assert not same(clip, frames("PNG", *other, duration=200))
    assert not same(clip, frames("GIF", a, b, c, duration=50))
    assert not same(clip, gif(a))


def test_later_pages(same):
    pages = [receipt("1.00"), PHOTO, receipt("1,284.10")]
    scan = frames("TIFF", *pages)
    resized = [
        page.resize((page.width * k // 4, page.height * k // 4))
        for k, page in zip((3, 6, 4), pages, strict=True)
    ]
    assert same(scan, frames("TIFF", *resized))
    assert not same(scan, frames("TIFF", *pages[:2], receipt("1,264.10")))
    assert not same(scan, png(pages[0]))


def test_bad_input(same):
    assert same(None, png(PHOTO)) is None
    with pytest.raises(errors.InvalidBinaryRepresentation, match="JPEG image is cut short"):
        same(png(PHOTO), jpeg(PHOTO)[:-2000])
    with pytest.raises(errors.InvalidBinaryRepresentation):
        same(b"no image", b"no image")


def test_cancelling(db):
    a, b = (png(Image.new("L", (side, side), 90)) for side in (5000, 4000))
    db.execute("SET statement_timeout = 100")
    with pytest.raises(errors.QueryCanceled):
        db.execute(
            "SELECT same_picture(%b || int4send(i), %b) FROM generate_series(1, 999) i", [a, b]
        )
    assert db.execute("SELECT same_picture(%(a)b, %(a)b)", {"a": png(PHOTO)}).fetchone()[0]
