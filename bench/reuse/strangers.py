"""Counts the matches between pictures that are not copies of each other."""

import random
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from edits import Picture
from reuse import scenes
from reuse.library import TO_ASK, TO_STORE, InvertedFile, SharedPart, regions
from reuse.photos import opened, saved

# From a photo, dice and the number of the template's maker.
Template = Callable[[Picture, random.Random, int], Picture]

MAKERS = 10
TILE = (200, 150)
SHEET_PAIRS = 60


def with_one_logo(photo: Picture, dice: random.Random, maker: int) -> Picture:
    mark = scenes.logo(random.Random(maker)).resize((min(photo.size) // 3,) * 2, Image.LANCZOS)
    return scenes.paste_anywhere(mark, photo, dice)


def unvaried(draw: Template, product: bool = False) -> Template:
    """The template falls the same way on each photo, or on a product cut out of it."""

    def drawn(photo: Picture, _: random.Random, maker: int) -> Picture:
        photo = ImageOps.fit(photo, (384, 256))
        photo = scenes.cut_out(photo, "gray", 0.7) if product else photo
        return draw(photo, random.Random(maker), maker)

    return drawn


def of_any_maker(draw: Callable[[Picture, random.Random], Picture]) -> Template:
    return lambda photo, dice, _: draw(photo, dice)


LOOK_ALIKES: dict[str, Template] = {
    "one app's screen": of_any_maker(scenes.listing),
    "chats in one typeface": of_any_maker(scenes.chat),
    "captions in one typeface": of_any_maker(scenes.captioned),
    "one tiled watermark": scenes.tiled_watermark,
    "one seller's frame": scenes.framed,
    "the very same captions": unvaried(of_any_maker(scenes.captioned)),
    "products, one tiled watermark": unvaried(scenes.tiled_watermark, product=True),
    "products, one seller's frame": unvaried(scenes.framed, product=True),
    "one outline on white": lambda photo, _, __: scenes.cut_out(photo, "white", 0.55),
    "pages of text": lambda _, dice, __: scenes.page(dice),
    "logos of like parts": lambda _, dice, __: scenes.logo(dice),
    "one logo (rightly shared)": with_one_logo,
}


def covered(box: list[int], size: tuple[int, int]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1]) / (size[0] * size[1])


def shares_of_matches(pictures: list[Picture]) -> list[float]:
    """For each two that match, the larger share of a picture that its box covers."""
    files = [saved(picture) for picture in pictures]
    index = InvertedFile([regions(file, TO_STORE) for file in files])
    return [
        max(covered(part.a_box, pictures[row].size), covered(part.b_box, pictures[asked].size))
        for asked, file in enumerate(files)
        for row, part in index.search(regions(file, TO_ASK)).items()
        if row != asked
    ]


def report_look_alikes(paths: list[Path]) -> None:
    """The photos are dealt to the makers, and each maker's are matched with each other."""
    print(f"{'different photos with':30}{'pairs':>8}{'matched':>9}{'over 1/4 of one':>17}")
    hands = [paths[maker::MAKERS] for maker in range(MAKERS)]
    pairs = sum(len(hand) * (len(hand) - 1) for hand in hands)
    for name, draw in LOOK_ALIKES.items():
        dice = random.Random(name)
        shares = [
            share
            for maker, hand in enumerate(hands)
            for share in shares_of_matches([draw(opened(path), dice, maker) for path in hand])
        ]
        large = sum(share > 0.25 for share in shares)
        print(f"{name:30}{pairs:8}{len(shares):9}{large:17}", flush=True)


def draw_sheet(matches: list[tuple[Path, Path, SharedPart]], target: Path) -> None:
    matches = matches[:SHEET_PAIRS]
    sheet = Image.new("RGB", (4 * (2 * TILE[0] + 10), (len(matches) // 4 + 1) * (TILE[1] + 10)))
    for place, (row, query, part) in enumerate(matches):
        left, top = place % 4 * (2 * TILE[0] + 10), place // 4 * (TILE[1] + 10)
        for side, (path, box) in enumerate([(row, part.a_box), (query, part.b_box)]):
            picture = opened(path)
            corners = box[0], box[1], box[2], box[3]
            ImageDraw.Draw(picture).rectangle(corners, None, "red", 1 + max(picture.size) // 150)
            sheet.paste(ImageOps.contain(picture, TILE), (left + side * TILE[0], top))
    sheet.save(target)


def report_unrelated(stored: list[Path], asked: list[Path], sheet: Path | None) -> None:
    """Lists every match, the weakest first. Only a look tells a duplicate from a false match."""
    index = InvertedFile([regions(path.read_bytes(), TO_STORE) for path in stored])
    matches = [
        (stored[row], path, part)
        for path in asked
        for row, part in index.search(regions(path.read_bytes(), TO_ASK)).items()
    ]
    matches.sort(key=lambda match: int(match[2].matches))
    for row, path, part in matches:
        print(f"{part.matches:4} regions: {row} {path}")
    pairs, counts = len(stored) * len(asked), index.counts
    print(f"{len(matches)} matches in {len(stored):,} x {len(asked):,} = {pairs:,} pairs")
    print(f"{sum(map(len, index.sets)) / len(stored):.0f} bytes a stored set")
    print(
        f"for each stored picture, a query reads {counts.postings / pairs:.2f} postings, finds"
        f" {counts.pairs / pairs:.3f} pairs and rechecks {counts.candidates / pairs:.6f} rows"
    )
    if sheet:
        draw_sheet(matches, sheet)
