"""Writes a small file of every kind that the image layer reads into the given folder."""

import sys
from pathlib import Path

import numpy as np

import image_files as files
import pictures
import tiff_files as tiffs


def tiff_seeds(photo, cutout, profile):
    for mode, compression in (
        ("1", "group3"),
        ("1", "group4"),
        ("P", "packbits"),
        ("CMYK", "tiff_lzw"),
        ("YCbCr", "jpeg"),
        ("YCbCr", "raw"),
    ):
        yield pictures.encode(photo.convert(mode), "TIFF", compression=compression)
    alpha = {tiffs.EXTRA_SAMPLES: tiffs.PREMULTIPLIED, tiffs.ORIENTATION: 5}
    yield tiffs.tiff(cutout, tags=alpha, tile=(16, 16), planar=True, deflate=True)
    yield tiffs.tiff(photo, bits=16, tags={tiffs.PROFILE: profile}, order=">", big=True)
    yield tiffs.tiff(np.eye(9), tiffs.WHITE_IS_ZERO, 12, tile=(16, 16))
    yield tiffs.camera_file(np.zeros((2, 2, 3)), {}, {})


def animation_seeds(cutout):
    frames = [cutout.rotate(angle).resize((12, 10)) for angle in (0, 20, 40)]
    for file_format, options in (
        ("GIF", {"disposal": [1, 3, 2]}),
        ("PNG", {"disposal": [0, 2, 1], "blend": 1}),
        ("PNG", {"default_image": True}),
        ("WEBP", {"lossless": True}),
        ("WEBP", {}),
        ("TIFF", {}),
    ):
        yield pictures.encode(
            frames[0], file_format, save_all=True, append_images=frames[1:], **options
        )


def seeds():
    photo = pictures.photo(1, (40, 24))
    cutout = pictures.cutout(2, (24, 40))
    profile = files.rgb_profile(files.DISPLAY_P3, 2.2)
    yield from (files.png_layout(*layout, size=(11, 9))[0] for layout in files.png_layouts())
    for encoder in (pictures.jpeg, pictures.png, pictures.webp):
        yield pictures.oriented(photo, 6, encoder, icc_profile=profile)
    yield pictures.jpeg(photo, progressive=True)
    yield pictures.jpeg(pictures.flat("teal", (528, 512)), progressive=True)
    yield pictures.jpeg(photo.convert("L"), icc_profile=files.gray_profile(1.8))
    yield pictures.jpeg(photo.convert("CMYK"))
    yield pictures.jpeg(photo.convert("CMYK"), icc_profile=files.cmyk_profile(2.2))
    for options in ("-arithmetic", "-rgb", "-restart 1", "-sample 3x1,1x2,1x1", "-sample 1x4"):
        yield files.cjpeg(photo, *options.split())
    yield pictures.webp(cutout)
    yield pictures.webp(cutout, lossless=True)
    yield files.webp_framed(photo, (60, 50), (8, 4))
    yield pictures.gif(photo, interlace=True, transparency=3, comment="seed")
    yield files.gif_framed(photo, (60, 50), (7, 3))
    yield from tiff_seeds(photo, cutout, profile)
    yield from animation_seeds(cutout)
    yield pictures.png(pictures.logo(3, "white", (24, 24)))
    yield from (b"\0\0\0\x14ftypmif1\0\0\0\0avif", b"<?xml?><svg/>", b"%PDF-1.4")


for number, seed in enumerate(seeds()):
    # The last byte chooses what the target does with the file.
    for use in (4 + number % 3, 15):
        Path(sys.argv[1], f"seed-{number}-{use}").write_bytes(
            seed + bytes([number, 9, 9, 20, 20, use])
        )
