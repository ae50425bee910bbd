"""Draws what reused photos are set in or covered with: lettering, screens, frames and logos."""

import functools
import math
import random
import string

from PIL import Image, ImageDraw, ImageFont, ImageOps

from edits import Picture

FACES = ("DejaVuSans-Bold.ttf", "DejaVuSans.ttf", "DejaVuSerif-Bold.ttf", "DejaVuSerif.ttf")
PROSE = """the of and a to in is you that it for on are with as at be this have from or one had by
but not what all were we when your can there use each which do how their if will up other about out
many then them these so some would make like into time has look two more go see number way could
people than first water been call who its now find long down day did get come made may part over new
sound take only little work know place year live back give most very after thing our just name good
used condition shipping offer size color brand original box included pickup message seller price"""
VOCABULARY = PROSE.split()
SYMBOLS = "☎☂☕☘☠☢☣☮☯☸♔♕♘♚♛♞♫♻⚒⚓⚔⚖⚘⚙⚛⚜✂✈✉✌✎✪✿❀❄❦"


@functools.cache
def font(size: int, face: int = 0) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FACES[face], max(size, 4))


def phrase(words: int, dice: random.Random) -> str:
    return " ".join(dice.choices(VOCABULARY, k=words))


def paste_anywhere(part: Picture, scene: Picture, dice: random.Random) -> Picture:
    place = dice.randint(0, scene.width - part.width), dice.randint(0, scene.height - part.height)
    scene = scene.copy()
    scene.paste(part, place, part if part.mode == "RGBA" else None)
    return scene


def listing(photo: Picture, dice: random.Random) -> Picture:
    """One app's screen. Its bars, icons and buttons never change, and its text does."""
    screen = Image.new("RGB", (720, 1560), "white")
    draw = ImageDraw.Draw(screen)
    draw.text((30, 14), f"{dice.randint(1, 12)}:{dice.randint(10, 59)}", "black", font(26))
    draw.text((590, 14), "▂▄▆ ▮", "black", font(26, 1))
    draw.text((30, 80), "←   Marketplace", "black", font(38))
    shown = ImageOps.contain(photo, (720, 720))
    top = dice.randint(150, 260)
    screen.paste(shown, ((720 - shown.width) // 2, top))
    draw.text((30, top + shown.height + 20), phrase(4, dice).title(), "black", font(36))
    for line in range(top + shown.height + 90, 1290, 42):
        draw.text((30, line), phrase(dice.randint(5, 9), dice), "#444444", font(27, 1))
    draw.rounded_rectangle((30, 1340, 690, 1430), 20, "#1a66d8")
    draw.text((360, 1385), "Message the seller", "white", font(34), "mm")
    for index, icon in enumerate("⌂☆✉♡☰"):
        draw.text((72 + 144 * index, 1500), icon, "#333333", font(54, 1), "mm")
    return screen


def chat(photo: Picture, dice: random.Random) -> Picture:
    """Bold lines of text with the photo among them, and nothing else."""
    screen = Image.new("RGB", (560, 1200), dice.choice(["white", "#101820"]))
    for top in range(16, 1180, 40):
        ImageDraw.Draw(screen).text((20, top), phrase(dice.randint(3, 9), dice), "gray", font(21))
    screen.paste(ImageOps.contain(photo, (480, 480)), (20, dice.randint(100, 600)))
    return screen


def captioned(photo: Picture, dice: random.Random) -> Picture:
    """Three lines of outlined capitals."""
    photo = photo.copy()
    for down in 0.1, 0.5, 0.9:
        ImageDraw.Draw(photo).text(
            (photo.width / 2, photo.height * down),
            phrase(5, dice).upper(),
            "white",
            font(photo.height // 8),
            "mm",
            stroke_width=max(1, photo.height // 90),
            stroke_fill="black",
        )
    return photo


def tiled_watermark(photo: Picture, dice: random.Random, maker: int = 0) -> Picture:
    """One agency's name in rows, at any offset. Each maker has a name and a style."""
    style = random.Random(maker)
    side, size = 2 * max(photo.size), max(photo.size) // style.randint(12, 26)
    name, face, opacity = phrase(2, style), style.randrange(len(FACES)), style.randint(60, 170)
    pitch, slant = int(size * style.uniform(2.2, 5)), style.choice([0, 30, 45, -25])
    marks = Image.new("L", (side, side))
    for row, top in enumerate(range(dice.randrange(pitch), side, pitch)):
        start = (-dice.randrange(size) - row % 2 * 4 * size, top)
        ImageDraw.Draw(marks).text(start, f"{name}    " * 20, opacity, font(size, face))
    left, top = (side - photo.width) // 2, (side - photo.height) // 2
    marks = marks.rotate(slant, Image.BILINEAR).crop(
        (left, top, left + photo.width, top + photo.height)
    )
    return Image.composite(Image.new("RGB", photo.size, "white"), photo, marks)


def framed(photo: Picture, _: random.Random, maker: int = 0) -> Picture:
    """One seller's template: a double frame and a banner. Each maker has a slogan and a style."""
    style = random.Random(maker)
    sheet = Image.new("RGB", (640, 640), f"hsl({style.randrange(360)}, 70%, 40%)")
    draw, margin = ImageDraw.Draw(sheet), style.randint(24, 60)
    draw.rounded_rectangle((10, 10, 630, 630), style.randrange(40), None, "white", 4)
    sheet.paste(ImageOps.fit(photo, (640 - 2 * margin, 530 - margin)), (margin, margin))
    lettering = font(style.randint(28, 52), style.randrange(len(FACES)))
    draw.text((320, 578), phrase(3, style).upper(), "white", lettering, "mm")
    return sheet


def page(dice: random.Random) -> Picture:
    """A page of one typeface and layout."""
    sheet = Image.new("RGB", (850, 1100), "white")
    for top in range(80, 1020, 28):
        ImageDraw.Draw(sheet).text((80, top), phrase(20, dice)[:70], "black", font(18, 3))
    return sheet


def cut_out(photo: Picture, ground: str, share: float = 0.8) -> Picture:
    """The middle of the photo, as an object on a plain ground."""
    mask = Image.new("L", (4 * photo.width, 4 * photo.height))
    turns = [step * math.tau / 90 for step in range(90)]
    radii = [share * (0.42 + 0.05 * math.sin(3 * t) + 0.03 * math.cos(5 * t)) for t in turns]
    outline = [
        (
            mask.width * (0.5 + radius * math.cos(turn)),
            mask.height * (0.5 + radius * math.sin(turn)),
        )
        for turn, radius in zip(turns, radii, strict=True)
    ]
    ImageDraw.Draw(mask).polygon(outline, 255)
    return Image.composite(photo, Image.new("RGB", photo.size, ground), mask.reduce(4))


def logo_colors(dice: random.Random, faint: bool) -> list[str]:
    """A ground and an ink. Faint ones are under 100 of 255 levels apart in gray."""
    while True:
        dark = f"hsl({dice.randrange(360)}, 75%, {dice.randint(15, 40)}%)"
        light = dice.choice(["white", f"hsl({dice.randrange(360)}, 90%, 75%)"])
        grays = [Image.new("L", (1, 1), color).tobytes()[0] for color in (dark, light)]
        if (abs(grays[0] - grays[1]) < 100) == faint:
            return dice.sample([dark, light], 2)


def logo(dice: random.Random, faint: bool = False) -> Picture:
    """A badge of some shape, which holds initials, a name under a symbol, or a few shapes."""
    mark = Image.new("RGBA", (600, 600))
    draw = ImageDraw.Draw(mark)
    ground, ink = logo_colors(dice, faint)
    shape, content = dice.randrange(4), dice.randrange(3)
    if shape == 0:
        draw.ellipse((6, 6, 594, 594), ground, ink, dice.choice([0, 24]))
    elif shape == 1:
        draw.rounded_rectangle((6, 6, 594, 594), dice.randint(20, 140), ground)
    elif shape == 2:
        draw.regular_polygon((300, 300, 298), dice.randint(5, 8), fill=ground)
    else:
        draw.rectangle((0, 0, 600, 600), ground)
    name = "".join(dice.sample(string.ascii_uppercase, 4))
    if content == 0:
        draw.text((300, 300), name[:2], ink, font(270, dice.choice([0, 2])), "mm")
    elif content == 1:
        draw.text((300, 220), dice.choice(SYMBOLS), ink, font(330), "mm")
        draw.text((300, 430), name, ink, font(120), "mm")
    else:
        for _ in range(4):
            circle = (dice.randint(170, 430), dice.randint(150, 300), dice.randint(50, 110))
            draw.regular_polygon(circle, dice.choice([3, 4, 30]), dice.randrange(90), ink, ground)
        draw.text((300, 450), name[:3], ink, font(130), "mm")
    return mark.resize((dice.choice([150, 256, 400]),) * 2, Image.LANCZOS)
