"""Seeded pictures that look somewhat like photos, and the files that people save them as."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

ORIENTATION_TAG = 0x0112

# What a camera does to the upright picture before it writes each EXIF orientation.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def clouds(random, size, cells):
    """Smooth noise of about -1..1, with that many bumps across and down."""
    coarse = random.uniform(-1, 1, (cells[1], cells[0])).astype(np.float32)
    return np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC))


def surface(random, size, color):
    """One material: a color, shaded at a large scale and with a grain of its own."""
    shade = 30 * clouds(random, size, (4, 3))
    shade += random.uniform(3, 35) * clouds(random, size, random.integers(8, 110, 2))
    pixels = color + shade[..., None] * random.uniform(0.7, 1.2, 3).astype(np.float32)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def shapes(random, size, count):
    """A mask of ellipses and polygons."""
    mask = Image.new("L", size)
    draw = ImageDraw.Draw(mask)
    for _ in range(count):
        center = random.uniform(0.15, 0.85, 2) * size
        reach = random.uniform(0.04, 0.2, 2) * size
        if random.random() < 0.5:
            draw.ellipse([*(center - reach), *(center + reach)], fill=255)
        else:
            corners = center + reach * random.uniform(-1.5, 1.5, (5, 2))
            draw.polygon([tuple(corner) for corner in corners], fill=255)
    return mask.filter(ImageFilter.GaussianBlur(max(size) / 600))


def photo(seed, size=(384, 256)):
    """A sky, a ground and some things. One seed gives the same scene at every size."""
    random = np.random.default_rng(seed)
    colors = (random.uniform(50, 205, (5, 1)) + random.normal(0, 35, (5, 3))).astype(np.float32)
    picture = surface(random, size, colors[0])
    horizon = random.uniform(0.3, 0.7) + 0.15 * clouds(random, size, (6, 1))
    below = np.linspace(0, 1, size[1])[:, None] > horizon
    picture.paste(surface(random, size, colors[1]), mask=Image.fromarray(below))
    for color in colors[2:]:
        picture.paste(surface(random, size, color), mask=shapes(random, size, 3))
    return picture


def cutout(seed, size=(256, 256)):
    """A shaded, textured thing on transparency."""
    picture = photo(seed, size)
    picture.putalpha(shapes(np.random.default_rng([seed, 1]), size, 6))
    return picture


def logo(seed, color, size=(256, 256)):
    """Shapes of one flat color on transparency."""
    picture = Image.new("RGB", size, color)
    picture.putalpha(shapes(np.random.default_rng([seed, 2]), size, 5))
    return picture


def shirt(ground, color, scale=1):
    """Draws it in the middle of the ground. At a scale of 1 it nearly fills that."""
    half = [(0.1, -0.45), (0.45, -0.3), (0.38, -0.1), (0.25, -0.15), (0.25, 0.45)]
    corners = np.array(half + [(-x, y) for x, y in reversed(half)])
    ImageDraw.Draw(ground).polygon(list(((0.5 + scale * corners) * ground.size).ravel()), color)
    return ground


def flat(color, size=(64, 64)):
    return Image.new("RGB", size, color)


def encode(picture, file_format, **options):
    file = io.BytesIO()
    picture.save(file, file_format, **options)
    return file.getvalue()


def decode(data):
    return Image.open(io.BytesIO(data))


def jpeg(picture, quality=90, **options):
    return encode(picture, "JPEG", quality=quality, **options)


def png(picture, **options):
    return encode(picture, "PNG", compress_level=1, **options)


def webp(picture, quality=90, **options):
    return encode(picture, "WEBP", quality=quality, **options)


def gif(picture, **options):
    """Undithered."""
    return encode(picture.quantize(dither=Image.Dither.NONE), "GIF", **options)


def animation(frames, file_format, **options):
    return encode(frames[0], file_format, save_all=True, append_images=frames[1:], **options)


def oriented(picture, orientation, encoder=jpeg, **options):
    """A file that lies in an EXIF orientation, 1 to 8, and shows the picture when set upright."""
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    stored = picture.transpose(STORED_AS[orientation]) if orientation in STORED_AS else picture
    return encoder(stored, exif=exif.tobytes(), **options)
