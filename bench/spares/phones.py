"""Copies as messengers and browsers make them of a camera's photo. Needs python3-opencv."""

from collections.abc import Callable
from random import Random

import numpy as np
from PIL import Image

from spares import saving
from spares.subjects import Picture


def fitted(picture: Picture, side: int) -> tuple[int, int]:
    longer = max(side, *picture.size)
    return picture.width * side // longer, picture.height * side // longer


def halved_then_bilinear(picture: Picture, side: int) -> Picture:
    import cv2

    size = fitted(picture, side)
    while picture.width >= 2 * size[0]:
        picture = picture.reduce(2)
    return Image.fromarray(cv2.resize(np.asarray(picture), size, interpolation=cv2.INTER_LINEAR))


def any_side(random: Random) -> int:
    return random.choice([1280, 1600, 2048])


def aliased(picture: Picture, random: Random) -> bytes:
    small = halved_then_bilinear(picture, any_side(random))
    return saving.encoded(small, quality=random.randint(70, 85))


def filtered(picture: Picture, random: Random) -> bytes:
    small = picture.resize(fitted(picture, any_side(random)), random.choice(saving.FILTERS[:2]))
    return saving.encoded(small, quality=random.randint(70, 85), progressive=True)


def sent_on(picture: Picture, random: Random) -> bytes:
    """Through two messengers."""
    first = saving.encoded(halved_then_bilinear(picture, 1600), quality=random.randint(70, 85))
    small = saving.decoded(first).resize(fitted(picture, 1280), random.choice(saving.FILTERS[:3]))
    return saving.encoded(small, quality=random.randint(75, 87))


COPIES: list[Callable[[Picture, Random], bytes]] = [aliased, filtered, sent_on]
