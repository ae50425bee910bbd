"""Copies as other programs than Pillow make them, each with its own filters and encoder.

Needs imagemagick, libvips-tools, python3-opencv, webp, ffmpeg, libheif-examples and libavif-bin.
"""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from spares import saving
from spares.subjects import Picture


def run(picture: Picture, suffix: str, command: str) -> bytes:
    """The words IN and OUT of the command stand for the two files."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.png"), Path(folder, f"out.{suffix}")
        picture.save(source, compress_level=0)
        words = command.replace("IN", source.name).replace("OUT", target.name).split()
        subprocess.run(words, cwd=folder, check=True, capture_output=True)
        return target.read_bytes()


def smaller_size(picture: Picture, random: Random) -> tuple[int, int]:
    scale = saving.any_scale(picture, random)
    return round(picture.width * scale), round(picture.height * scale)


def imagemagick(picture: Picture, random: Random) -> bytes:
    way = random.choice(["-resize", "-resize", "-thumbnail", "-scale", "-filter Mitchell -resize"])
    side, quality = max(smaller_size(picture, random)), random.randint(60, 92)
    return run(picture, "jpg", f"convert IN {way} {side}x{side} -quality {quality} OUT")


def libvips(picture: Picture, random: Random) -> bytes:
    side, quality = max(smaller_size(picture, random)), random.randint(60, 90)
    light = random.choice(["", "", "--linear"])
    suffix = random.choice(["jpg", "jpg", "webp", "png"])
    return run(picture, suffix, f"vips thumbnail IN OUT[Q={quality}] {side} {light}")


def opencv(picture: Picture, random: Random) -> bytes:
    import cv2

    way = random.choice([cv2.INTER_LINEAR, cv2.INTER_AREA, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4])
    pixels = cv2.resize(np.asarray(picture), smaller_size(picture, random), interpolation=way)
    return saving.encoded(Image.fromarray(pixels), quality=random.choice([70, 80, 95]))


def cwebp(picture: Picture, random: Random) -> bytes:
    width = random.choice([picture.width, smaller_size(picture, random)[0]])
    return run(picture, "webp", f"cwebp -q {random.randint(65, 90)} -resize {width} 0 IN -o OUT")


def ffmpeg(picture: Picture, random: Random) -> bytes:
    width, step = smaller_size(picture, random)[0], random.randint(2, 6)
    color = random.choice(["yuvj420p", "yuvj444p"])
    return run(picture, "jpg", f"ffmpeg -i IN -vf scale={width}:-1 -pix_fmt {color} -q {step} OUT")


def heic(picture: Picture, random: Random) -> bytes:
    quality = random.randint(40, 60)
    return run(picture, "heic", f"heif-enc -q {quality} -p preset=veryfast -o OUT IN")


def avif(picture: Picture, random: Random) -> bytes:
    picture = saving.shrunk(picture, random) if random.random() < 0.5 else picture
    step = random.randint(16, 28)
    return run(picture, "avif", f"avifenc -s 9 -y 420 --min {step} --max {step} IN OUT")


def gif(picture: Picture, random: Random) -> bytes:
    picture = saving.shrunk(picture, random) if random.random() < 0.5 else picture
    if random.random() < 0.4:
        return saving.encoded(picture, "GIF")
    return run(picture, "gif", random.choice(["convert IN OUT", "vips copy IN OUT"]))


def turned(picture: Picture, random: Random) -> bytes:
    """Stored on its side, with the EXIF orientation that turns it upright."""
    orientation, turn = random.choice(
        [(3, Image.Transpose.ROTATE_180), (6, Image.Transpose.ROTATE_90)]
    )
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = picture.transpose(turn)
    stored = saving.shrunk(stored, random) if random.random() < 0.5 else stored
    return saving.encoded(stored, quality=random.randint(65, 90), exif=exif)


def passed_on(picture: Picture, random: Random) -> bytes:
    """Saved by one program, and then shrunk by another."""
    first = saving.decoded(saving.encoded(picture, quality=random.randint(70, 90)))
    return random.choice([imagemagick, libvips, opencv])(first, random)


COPIES: list[Callable[[Picture, Random], bytes]] = [
    imagemagick,
    libvips,
    opencv,
    cwebp,
    ffmpeg,
    heic,
    avif,
    gif,
    turned,
    passed_on,
]
