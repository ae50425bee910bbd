"""Draws lettering and frames, on photos and on plain grounds, and describes their regions."""

import string
from pathlib import Path

import numpy as np
from arrays import Floats
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from region_pairs import TO_STORE, regions_of

SIZE = (480, 360)
FACES = [
    f"DejaVu{face}{bold}.ttf" for face in ("Sans", "Serif", "SansMono") for bold in ("", "-Bold")
]
ALPHABETS = [string.ascii_lowercase + " " * 6, string.ascii_uppercase + string.digits + " " * 6]


def marks(dice: np.random.Generator) -> tuple[Image.Image, Image.Image]:
    """Masks of some lines of text and a frame: with their outlines, and without."""
    height = round(2 ** dice.uniform(3.2, 6))
    font = ImageFont.truetype(str(dice.choice(FACES)), height)
    alphabet = list(ALPHABETS[dice.integers(2)])
    outline = height // 12 if dice.random() < 0.3 else 0
    masks = Image.new("L", SIZE), Image.new("L", SIZE)
    for top in range(0, SIZE[1], round(height * dice.uniform(1.3, 3))):
        text = "".join(dice.choice(alphabet, 2 * SIZE[0] // height))
        for mask, stroke in zip(masks, (outline, 0), strict=True):
            ImageDraw.Draw(mask).text((0, top), text, 255, font, stroke_width=stroke)
    left, top = dice.integers(10, 150, 2).tolist()
    right, bottom = dice.integers(200, 350, 2).tolist()
    box = left, top, right, bottom
    for mask in masks:
        ImageDraw.Draw(mask).rounded_rectangle(box, height // 2, outline=255, width=height // 6)
    return masks


def lettering_regions(paths: list[Path], dice: np.random.Generator) -> Floats:
    """Rows of features, each followed by the keypoint's strength."""
    rows = []
    for path in paths:
        picture = ImageOps.fit(Image.open(path).convert("L"), SIZE, Image.BILINEAR)
        ink = int(dice.choice([0, 255]))
        if dice.random() < 0.5:
            picture = Image.new("L", SIZE, abs(ink - int(dice.integers(130, 256))))
        opacity = min(1.0, dice.uniform(0.4, 1.6))
        outer, inner = marks(dice)
        for mask, gray in (outer, 255 - ink), (inner, ink):
            if mask is inner or outer != inner:
                picture.paste(gray, mask=mask.point([round(v * opacity) for v in range(256)]))
        found = regions_of(picture.filter(ImageFilter.GaussianBlur(0.5)), TO_STORE)
        x, y = found.places.T.astype(int)
        is_on_marks = np.asarray(outer.filter(ImageFilter.BoxBlur(2)))[y, x] > 0
        rows.append(np.c_[found.features, found.strengths][is_on_marks])
    return np.vstack(rows).astype(np.float32)
