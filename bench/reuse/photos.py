"""Finds, opens and saves the benchmark's pictures."""

import io
from collections.abc import Iterable
from pathlib import Path

from PIL import Image, ImageOps

from edits import Picture, jpeg


def photos_in(folders: Iterable[Path]) -> list[Path]:
    """Shorter names first, so that numbered files are in the order of their numbers."""
    return [
        path
        for folder in folders
        for path in sorted(folder.rglob("*"), key=lambda path: (path.parent, len(path.name), path))
        if path.suffix.lower() in (".jpg", ".jpeg", ".png")
    ]


def opened(path: Path) -> Picture:
    with Image.open(path) as file:
        return ImageOps.exif_transpose(file).convert("RGB")


def saved(picture: Picture) -> bytes:
    """As a site would pass it on: a JPEG of quality 75, unless it has transparency."""
    if picture.mode != "RGBA":
        return jpeg(picture, 75)
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()
