"""Pictures that come in twins: two that look alike at a glance, and are not the same."""

from collections.abc import Callable
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont

Picture = Image.Image
Twins = tuple[Picture, Picture]
Color = tuple[int, int, int]

FONTS = ["DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "DejaVuSerif-Bold", "DejaVuSans-Bold"]
WORDS = ["order", "meter", "balance", "week", "shipping", "tax", "account", "due", "paid", "item"]
# The digits that differ by the fewest pixels.
LIKE_DIGITS = ["86", "83", "89", "80", "56", "17", "39", "06"]
PAPERS_AND_INKS: list[tuple[Color, Color]] = [
    ((255, 255, 255), (0, 0, 0)),
    ((255, 255, 255), (0, 0, 0)),
    ((250, 250, 246), (90, 90, 96)),
    ((24, 26, 32), (220, 220, 220)),
    ((255, 255, 255), (200, 20, 20)),
    ((20, 90, 200), (255, 255, 255)),
]


def written(
    picture: Picture, at: tuple[int, int], text: str, size: int, ink: Color, font: str = FONTS[0]
) -> Picture:
    picture = picture.copy()
    ImageDraw.Draw(picture).text(at, text, fill=ink, font=ImageFont.truetype(f"{font}.ttf", size))
    return picture


def grainy(picture: Picture, random: Random, deviation: float) -> Picture:
    shape = (picture.height, picture.width, 3)
    noise = np.random.default_rng(random.getrandbits(32)).standard_normal(shape, np.float32)
    pixels = np.asarray(picture) + deviation * noise
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


def any_color(random: Random) -> Color:
    return random.randrange(20, 236), random.randrange(20, 236), random.randrange(20, 236)


def printed(random: Random, size: tuple[int, int], type_size: int, lines: int) -> Twins:
    """Lines of text, in which one digit differs."""
    paper, ink = random.choice(PAPERS_AND_INKS)
    font = random.choice(FONTS)
    face = ImageFont.truetype(f"{font}.ttf", type_size)
    picture = written(Image.new("RGB", size, paper), (40, 24), "Statement", 2 * type_size, ink)
    draw = ImageDraw.Draw(picture)
    step = (size[1] - 5 * type_size - 40) // (lines + 1)
    tops = [30 + 3 * type_size + step * line for line in range(lines + 1)]
    changed = tops.pop(random.randrange(lines + 1))
    for top in tops:
        text = " ".join(random.choices(WORDS, k=random.randint(2, 7)))
        draw.text((40, top), f"{text}  {random.uniform(1, 999):.2f}", fill=ink, font=face)
    at, cents = (random.randrange(40, size[0] // 2), changed), random.randrange(10, 100)
    first, second = (
        written(picture, at, f"Total 1,2{digit}4.{cents}", type_size, ink, font)
        for digit in random.sample(random.choice(LIKE_DIGITS), 2)
    )
    return first, second


def page(_: Picture, random: Random) -> Twins:
    return printed(random, (1240, 1754), random.randint(17, 32), random.randint(8, 36))


def screen(_: Picture, random: Random) -> Twins:
    size = random.choice([(750, 1624), (1366, 768), (640, 480)])
    return printed(random, size, random.choice([11, 12, 14, 16, 24, 40]), random.randint(0, 8))


def burst(photo: Picture, random: Random) -> Twins:
    """The camera has moved by a pixel or more."""
    size = (photo.width - 4, photo.height - 4)
    x, y = random.choice([(1, 0), (0, 1), (1, 1), (2, 1), (3, 3)])
    second = photo.crop((x, y, x + size[0], y + size[1]))
    return grainy(photo.crop((0, 0, *size)), random, 2), grainy(second, random, 2)


def tripod(photo: Picture, random: Random) -> Twins:
    """The camera stood still, and only the mouth of a small face has changed."""
    radius = max(12, min(photo.size) // random.randint(10, 24))
    x, y = (random.randint(radius, side - radius) for side in photo.size)
    frames = []
    for angles in ((20, 160), (200, 340)):
        frame = photo.copy()
        draw = ImageDraw.Draw(frame)
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill=(215, 170, 140))
        mouth = (x - radius // 2, y, x + radius // 2, y + 2 * radius // 3)
        draw.arc(mouth, *angles, fill=(130, 50, 50), width=max(2, radius // 8))
        frames.append(frame)
    return frames[0], frames[1]


def lettered(photo: Picture, random: Random, texts: list[str]) -> Twins:
    size = max(11, min(photo.size) // random.randint(20, 40))
    at = (random.randrange(photo.width - 7 * size), random.randrange(photo.height - 2 * size))
    ground = np.asarray(photo.crop((*at, at[0] + 7 * size, at[1] + size))).mean()
    ink = (0, 0, 0) if ground > 128 else (255, 255, 255)
    first, second = (written(photo, at, text, size, ink) for text in random.sample(texts, 2))
    return first, second


def caption(photo: Picture, random: Random) -> Twins:
    return lettered(photo, random, ["", "Monday", "Friday"])


def stamp(photo: Picture, random: Random) -> Twins:
    """A date of which one digit differs."""
    return lettered(photo, random, [f"12 May 201{digit}" for digit in random.choice(LIKE_DIGITS)])


def watermark(photo: Picture, random: Random) -> Twins:
    size = min(photo.size) // 8
    ink = (0, 0, 0) if np.asarray(photo).mean() > 128 else (255, 255, 255)
    marked = written(photo, (photo.width // 4, photo.height // 2), "SAMPLE", size, ink, FONTS[4])
    return photo, Image.blend(photo, marked, random.uniform(0.12, 0.3))


def crop(photo: Picture, random: Random) -> Twins:
    cut = random.randint(2, 6)
    left, top, right, bottom = random.choice(
        [(cut, cut, cut, cut), (0, 0, cut, cut), (cut, 0, 0, 0), (0, 0, 0, cut)]
    )
    return photo, photo.crop((left, top, photo.width - right, photo.height - bottom))


def product(photo: Picture, random: Random) -> Twins:
    """One shape in two colors, 10 to 20 levels apart in one channel."""
    color = any_color(random)
    variant = list(color)
    variant[random.randrange(3)] += random.choice([-1, 1]) * random.randint(10, 20)
    reach = random.randint(50, 250)
    mask = Image.new("L", (600, 600))
    ImageDraw.Draw(mask).regular_polygon((300, 300, reach), random.randint(3, 8), 10, fill=255)
    cloth = (np.asarray(photo.convert("L").resize(mask.size))[..., None] - 128.0) / 8
    first, second = (
        Image.composite(
            Image.fromarray((cloth + one).clip(0, 255).astype(np.uint8)),
            Image.new("RGB", mask.size, "white"),
            mask.filter(ImageFilter.GaussianBlur(0.7)),
        )
        for one in (color, variant)
    )
    return first, second


def retouched(photo: Picture, random: Random) -> Twins:
    edits: list[Callable[[], Picture]] = [
        lambda: ImageEnhance.Brightness(photo).enhance(random.choice([0.94, 1.06])),
        lambda: ImageEnhance.Contrast(photo).enhance(1.12),
        lambda: photo.point([min(255, v + 7) for v in range(256)] + [*range(256)] * 2),
        lambda: photo.filter(ImageFilter.GaussianBlur(2.5)),
        lambda: photo.rotate(0.5, Image.Resampling.BICUBIC),
    ]
    return photo, random.choice(edits)()


TWINS: list[Callable[[Picture, Random], Twins]] = [
    page,
    screen,
    burst,
    tripod,
    caption,
    stamp,
    watermark,
    crop,
    product,
    retouched,
]
