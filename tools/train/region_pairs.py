"""Describes the same regions in photos and in random edits of them, as extraction would."""

import ctypes
import io
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from arrays import Floats, Integers
from photo_sets import LIBRARY, address
from PIL import Image, ImageFilter

FEATURES = 128
MAX_POINTS = 2048
TO_STORE, TO_ASK = 0, 1


@dataclass
class Regions:
    """Places are in pixels from the corner. Scales are in octaves."""

    places: Floats
    scales: Floats
    angles: Floats
    strengths: Integers
    features: Integers


@dataclass
class Samples:
    """Row i of first and of second describes one region twice."""

    stored: Floats
    strengths: Floats  # of the stored ones
    edited: Floats  # all regions of the edits
    first: Floats
    second: Floats


def regions_of(picture: Image.Image, purpose: int) -> Regions:
    pixels = np.ascontiguousarray(picture)
    poses = np.empty((MAX_POINTS, 5), np.int32)
    features = np.empty((MAX_POINTS, FEATURES), np.uint8)
    count = LIBRARY.train_measure_regions(
        address(pixels), *picture.size, ctypes.c_int(purpose), address(poses), address(features)
    )
    if count < 0:
        raise MemoryError
    x, y, scales, angles = poses[:count, :4].T / 256
    strengths = poses[:count, 4]
    return Regions(np.c_[x, y] + 0.5, scales, angles * math.pi / 2, strengths, features[:count])


def rotation(angle: float) -> Floats:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def edited(photo: Image.Image, dice: np.random.Generator) -> tuple[Image.Image, Floats, Floats]:
    """A scaled, stretched, turned and worn crop, with the matrix and shift that lead to it."""
    scale, stretch = 2 ** dice.uniform(-0.8, 0.6), 2 ** dice.uniform(-0.17, 0.17)
    axes = rotation(dice.uniform(0, math.pi))
    matrix = scale * rotation(dice.uniform(-1, 1)) @ axes.T @ np.diag([stretch, 1 / stretch]) @ axes
    size = (np.array(photo.size) * scale * dice.uniform(0.5, 0.9)).astype(int) + 1
    shift = size / 2 - matrix @ photo.size / 2
    back = np.linalg.inv(matrix)
    source = photo.filter(ImageFilter.GaussianBlur(0.5 / scale)) if scale < 1 else photo
    view = source.transform(
        (int(size[0]), int(size[1])),
        Image.AFFINE,
        np.c_[back, -back @ shift].ravel().tolist(),
        Image.BICUBIC,
        fillcolor=int(dice.integers(256)),
    )
    if dice.random() < 0.3:
        view = view.filter(ImageFilter.GaussianBlur(dice.uniform(0.5, 1.2)))
    if dice.random() < 0.3:
        left, top = (int(place) for place in dice.integers(size))
        view.paste(int(dice.integers(256)), (left, top, view.width, top + view.height // 8))
    tone = dice.uniform(180, 300) * np.linspace(0, 1, 256) ** 2 ** dice.uniform(-0.5, 0.5)
    file = io.BytesIO()
    view = view.point(tone.clip(0, 255).astype(int).tolist())
    view.save(file, "JPEG", quality=int(dice.integers(25, 90)))
    return Image.open(file), matrix, shift


def same_regions(
    own: Regions, other: Regions, matrix: Floats, shift: Floats
) -> tuple[Integers, Integers]:
    """The indexes of the regions that the edit lays on each other."""
    places = own.places @ matrix.T + shift
    scales = own.scales + np.log2(np.linalg.det(matrix)) / 2
    slopes = np.c_[np.cos(own.angles), np.sin(own.angles)] @ np.linalg.inv(matrix)
    gaps = np.abs((places @ [1, 1j])[:, None] - other.places @ [1, 1j])
    first, second = np.nonzero(gaps < 2 ** scales[:, None])
    turns = np.angle(slopes[first] @ [1, 1j] * np.exp(-1j * other.angles[second]))
    alike = (np.abs(scales[first] - other.scales[second]) < 0.35) & (np.abs(turns) < 0.4)
    indexes, once = np.unique(first[alike], return_index=True)
    return indexes, second[alike][once]


def sample(paths: list[Path], edits: int, dice: np.random.Generator) -> Samples:
    stored, strengths, views, first, second = [], [], [], [], []
    for path in paths:
        photo = Image.open(path).convert("L")
        scale = min(1.3, math.sqrt(dice.uniform(150_000, 175_000) / (photo.width * photo.height)))
        photo = photo.resize((int(photo.width * scale), int(photo.height * scale)), Image.BILINEAR)
        own = regions_of(photo, TO_STORE)
        stored.append(own.features)
        strengths.append(own.strengths)
        for _ in range(edits):
            view, matrix, shift = edited(photo, dice)
            other = regions_of(view, TO_ASK)
            in_own, in_other = same_regions(own, other, matrix, shift)
            views.append(other.features)
            first.append(own.features[in_own])
            second.append(other.features[in_other])
    parts = stored, strengths, views, first, second
    return Samples(*(np.concatenate(part).astype(np.float32) for part in parts))
