"""The ways in which a picture comes to be saved twice."""

import io
from collections.abc import Callable
from random import Random
from typing import Any

from PIL import Image, ImageFilter

from spares.subjects import Picture

FILTERS = [
    Image.Resampling.LANCZOS,
    Image.Resampling.BICUBIC,
    Image.Resampling.BILINEAR,
    Image.Resampling.BOX,
]


def encoded(picture: Picture, file_format: str = "JPEG", **options: Any) -> bytes:
    file = io.BytesIO()
    picture.save(file, file_format, compress_level=1, **options)
    return file.getvalue()


def decoded(file: bytes) -> Picture:
    return Image.open(io.BytesIO(file)).convert("RGB")


def scaled(picture: Picture, scale: float, method: Image.Resampling) -> Picture:
    return picture.resize((round(picture.width * scale), round(picture.height * scale)), method)


def any_scale(picture: Picture, random: Random) -> float:
    """Between a half and three quarters, or what a messenger leaves of a camera's photo."""
    longer = max(picture.size)
    return random.choice([800, 1280, 1600]) / longer if longer > 2000 else random.uniform(0.5, 0.75)


def shrunk(picture: Picture, random: Random) -> Picture:
    return scaled(picture, any_scale(picture, random), random.choice(FILTERS))


def original(picture: Picture, random: Random) -> bytes:
    if random.random() < 0.3:
        return encoded(picture, "PNG")
    return encoded(picture, quality=random.randint(88, 96), subsampling=random.choice([0, 2]))


def saved_again(picture: Picture, random: Random) -> bytes:
    return encoded(picture, quality=random.randint(50, 85))


def messenger(picture: Picture, random: Random) -> bytes:
    return encoded(shrunk(picture, random), quality=random.randint(60, 85))


def halved(picture: Picture, random: Random) -> bytes:
    return encoded(picture.reduce(2), quality=random.randint(50, 75))


def forwarded(picture: Picture, random: Random) -> bytes:
    """Shrunk, and then saved once more at a higher quality, which hides the first loss."""
    return encoded(decoded(messenger(picture, random)), quality=random.randint(85, 95))


def sharpened(picture: Picture, random: Random) -> bytes:
    """As a photo editor exports for the web."""
    return encoded(shrunk(picture, random).filter(ImageFilter.UnsharpMask(0.6, 50, 0)), quality=85)


def webp(picture: Picture, random: Random) -> bytes:
    picture = shrunk(picture, random) if random.random() < 0.5 else picture
    return encoded(picture, "WEBP", quality=random.randint(60, 90), method=2)


def lossless(picture: Picture, random: Random) -> bytes:
    return encoded(shrunk(picture, random), "PNG")


def enlarged(picture: Picture, random: Random) -> bytes:
    scale = random.choice([1.25, 1.5, 2]) if max(picture.size) < 2000 else 1.25
    return encoded(
        scaled(picture, scale, random.choice(FILTERS[:3])), quality=random.randint(40, 95)
    )


COPIES: list[Callable[[Picture, Random], bytes]] = [
    saved_again,
    messenger,
    halved,
    forwarded,
    sharpened,
    webp,
    lossless,
    enlarged,
]
