"""Trains the palette, the kinds of pattern and the theme layers of scheme photo."""

import argparse
from pathlib import Path

import numpy as np
from arrays import Integers
from layers import integer_layers
from network import Network, Source
from palette import oklab, train_palette
from photo_sets import NEIGHBOR_SETS, kept_set, photos_in, read_picture
from tables import array, write_tables

SEED = 1
PATTERN_KINDS = 32

# Name: the photos taken of each class, the edits made of each photo, the photos in each step.
RECIPE = {
    "imagenet": (1000, 6, 10),
    "caltech": (100, 3, 26),
    "intel": (1500, 1, 20),
    "flowers": (500, 1, 8),
    "tiny": (300, 0, 80),
}


def classes_of(name: str, folder: Path) -> list[Path]:
    if name == "imagenet":
        return [folder]
    classes = sorted(path for path in folder.iterdir() if path.is_dir())
    if name == "caltech":
        classes = [path for path in classes if path.name not in ("BACKGROUND_Google", "Faces_easy")]
        # Every fifth class is held out, to tune on classes that training has not seen.
        del classes[::5]
    return classes


def pattern_kinds(counts: Integers) -> Integers:
    """The kind of each set of neighbors. Kinds are in the order of their sets' sizes."""
    bits = np.arange(NEIGHBOR_SETS)[:, None] >> np.arange(8) & 1
    turned = [
        np.roll(each, turn, 1)
        for each in (bits, bits[:, [2, 1, 0, 7, 6, 5, 4, 3]])
        for turn in (0, 2, 4, 6)
    ]
    shapes = (np.array(turned) @ (1 << np.arange(8))).min(axis=0)
    common = np.argsort(-np.bincount(shapes, counts), kind="stable")[: PATTERN_KINDS - 1]
    kinds = np.full(NEIGHBOR_SETS, PATTERN_KINDS - 1)
    for kind, shape in enumerate(sorted(common, key=lambda each: (bits[each].sum(), each))):
        kinds[shapes == shape] = kind
    return kinds


def write_palette(folder: Path) -> None:
    palette, nearest = train_palette(np.array([read_picture(p) for p in photos_in(folder)]), SEED)
    perceived = np.rint(64 * oklab(palette.astype(float))).astype(int)
    definitions = [
        array("const uint8_t rbir_photo_palette[RBIR_PHOTO_COLORS][3]", palette),
        array("const int16_t rbir_photo_perceived[RBIR_PHOTO_COLORS][3]", perceived),
        array("const uint8_t rbir_nearest_color[1 << 15]", nearest),
    ]
    write_tables("palette_tables.c", "feature/palette.h", "The palette.", definitions)


def write_layers(network: Network) -> None:
    definitions = []
    for name, (weights, biases, shift) in integer_layers(network, SEED).items():
        fields = f"{shift}, {name}_weights, {name}_biases"
        definitions += [
            array(f"static const _Alignas(64) int16_t {name}_weights[]", weights),
            array(f"static const int32_t {name}_biases[]", biases),
            f"const rbir_theme_layer rbir_to_{name}s = {{{fields}}};\n",
        ]
    write_tables("theme_tables.c", "scheme/photo/theme.h", "The layers behind themes.", definitions)


def main() -> None:
    parser = argparse.ArgumentParser("tools/train-photo", description=__doc__)
    for name in RECIPE:
        parser.add_argument(f"--{name}", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--reuse", action="store_true", help="keep the last palette and measures")
    options = parser.parse_args()

    if not options.reuse:
        write_palette(options.imagenet)
    sources = {}
    for name, (photos, edits, per_step) in RECIPE.items():
        classes = [photos_in(each)[:photos] for each in classes_of(name, getattr(options, name))]
        sources[name] = Source(kept_set(name, classes, edits, SEED, options.reuse), per_step)

    kinds = pattern_kinds(sources["imagenet"].photos.coarse_patterns)
    definition = array("const uint8_t rbir_pattern_kinds[RBIR_NEIGHBOR_SETS]", kinds)
    write_tables(
        "pattern_tables.c", "scheme/photo/patterns.h", "The kinds of pattern.", [definition]
    )

    network = Network(list(sources.values()), SEED)
    network.train(options.steps)
    write_layers(network)


if __name__ == "__main__":
    main()
