"""The ways in which a photo is used again."""

import random
from collections.abc import Callable

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

import edits
from edits import Picture
from reuse import scenes

# From a photo, a source of other photos and dice, to an original and its reuse.
Others = Callable[[], Picture]
Reuse = Callable[[Picture, Others, random.Random], tuple[Picture, Picture]]


def plain(edit: edits.Edit) -> Reuse:
    return lambda photo, _, __: (photo, edit(photo))


def diced(edit: Callable[[Picture, random.Random], Picture]) -> Reuse:
    return lambda photo, _, dice: (photo, edit(photo, dice))


def part(side: float, before: edits.Edit = lambda photo: photo) -> Reuse:
    return diced(lambda p, dice: edits.crop(side, side, dice.random(), dice.random())(before(p)))


def collage(photo: Picture, others: Others, dice: random.Random) -> tuple[Picture, Picture]:
    sheet = Image.new("RGB", (816, 612), "white")
    for cell, tile in enumerate(dice.sample([photo, others(), others(), others()], 4)):
        sheet.paste(ImageOps.fit(tile, (396, 294)), (8 + 404 * (cell % 2), 8 + 302 * (cell // 2)))
    return photo, sheet


def inset(photo: Picture, others: Others, dice: random.Random) -> tuple[Picture, Picture]:
    scene = ImageOps.fit(others(), (900, 675))
    return photo, scenes.paste_anywhere(ImageOps.contain(photo, (390, 390)), scene, dice)


def photographed(photo: Picture, dice: random.Random) -> Picture:
    """As a print or a screen looks to a camera."""
    corners = 0, 0, 0, photo.height, photo.width, photo.height, photo.width, 0
    quad = [at + dice.uniform(-0.12, 0.12) * photo.size[i % 2] for i, at in enumerate(corners)]
    seen = photo.transform(photo.size, Image.QUAD, quad, Image.BILINEAR, fillcolor="#504030")
    seen = seen.filter(ImageFilter.GaussianBlur(max(photo.size) / 400))
    return ImageEnhance.Contrast(seen).enhance(0.7)


def product(photo: Picture, _: Others, dice: random.Random) -> tuple[Picture, Picture]:
    """A small object on white, and a closer crop of that."""
    original = scenes.cut_out(photo, "white", 0.55)
    return original, edits.crop(0.7, 0.7, dice.uniform(0.3, 0.7))(original)


def panorama(photo: Picture, others: Others, dice: random.Random) -> tuple[Picture, Picture]:
    """A strip of 18 to 1, and the ninth of it that holds the photo."""
    strip, place = Image.new("RGB", (4608, 256)), 512 * dice.randrange(9)
    for left in range(0, strip.width, 512):
        strip.paste(ImageOps.fit(photo if left == place else others(), (512, 256)), (left, 0))
    return strip, strip.crop((place, 0, place + 512, 256))


def two_screenshots(photo: Picture, _: Others, dice: random.Random) -> tuple[Picture, Picture]:
    return scenes.listing(photo, dice), scenes.listing(photo, dice)


def part_of_page(_: Picture, others: Others, dice: random.Random) -> tuple[Picture, Picture]:
    return part(1 / 2)(scenes.page(dice), others, dice)


def with_logo(share: float, faint: bool = False) -> Reuse:
    """The logo counts as the reuse, since it is what is asked."""

    def reuse(photo: Picture, _: Others, dice: random.Random) -> tuple[Picture, Picture]:
        mark = scenes.logo(dice, faint)
        small = mark.resize((round(share * min(photo.size)),) * 2, Image.LANCZOS)
        return scenes.paste_anywhere(small, photo, dice), mark

    return reuse


def shrunk_to(side: int) -> edits.Edit:
    return lambda photo: ImageOps.contain(photo, (side, side), Image.LANCZOS)


def of_small_photo(reuse: Reuse) -> Reuse:
    return lambda photo, others, dice: reuse(shrunk_to(200)(photo), others, dice)


PARTS: dict[str, Reuse] = {
    "half": plain(edits.crop(0.5, 1, across=0)),
    "quarter": part(1 / 2),
    "ninth": part(1 / 3),
    "mirrored crop": part(0.6, ImageOps.mirror),
    "tilted crop": part(0.6, lambda photo: photo.rotate(27, Image.BICUBIC)),
    "screenshot of a chat": diced(scenes.chat),
    "collage of four": collage,
    "inset in another photo": inset,
    "three captions": diced(scenes.captioned),
    "photo of a print": diced(photographed),
    "watermark": plain(edits.write("NOT FOR SALE", 0.25, 0.5, opacity=0.55)),
}

FURTHER: dict[str, Reuse] = {
    "screenshot of a listing": diced(scenes.listing),
    "two listings of one photo": two_screenshots,
    "seller's frame": diced(lambda p, dice: scenes.framed(p, dice, dice.randrange(100))),
    "tiled watermark": diced(lambda p, dice: scenes.tiled_watermark(p, dice, dice.randrange(100))),
    "stretched by a quarter": plain(edits.resize(1.25, 1)),
    "stretched quarter": part(1 / 2, edits.resize(1, 1.25)),
    "gray quarter": part(1 / 2, ImageOps.grayscale),
    "cut out on black": plain(lambda photo: scenes.cut_out(photo, "black")),
    "product on white, cropped": product,
    "shrunk to 200 pixels": plain(shrunk_to(200)),
    "shrunk to 100 pixels": plain(shrunk_to(100)),
    "quarter of a 200-pixel photo": of_small_photo(part(1 / 2)),
    "200-pixel photo in a chat": of_small_photo(diced(scenes.chat)),
    "ninth of an 18:1 panorama": panorama,
    "quarter of a page of text": part_of_page,
}

GROUPS: dict[str, dict[str, Reuse]] = {
    "parts": PARTS,
    "edits": {name: plain(edit) for name, edit in edits.STANDARD.items()},
    "further": FURTHER,
    "logos": {f"logo at 1/{n} of the short side": with_logo(1 / n) for n in (3, 4, 5)}
    | {"faint logo at 1/4": with_logo(1 / 4, faint=True)},
}
