"""Makes camera RAW files."""

import struct

import numpy as np

BYTE, ASCII, SHORT, LONG, RATIONAL, SIGNED_RATIONAL = 1, 2, 3, 4, 5, 10
CODES = {BYTE: "B", ASCII: "B", SHORT: "H", LONG: "I", RATIONAL: "I", SIGNED_RATIONAL: "i"}

# The sensor sees the primaries of sRGB.
XYZ_TO_SENSOR = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]


def append_directory(file, tags):
    """Returns the offset of a TIFF directory of {number: (type, values)}."""
    entries = b""
    for number, (kind, values) in sorted(tags.items()):
        data = struct.pack(f"<{len(values)}{CODES[kind]}", *values)
        count = len(values) // (2 if kind >= RATIONAL else 1)
        if len(data) > 4:
            data = struct.pack("<I", append(file, data))
        entries += struct.pack("<HHI4s", number, kind, count, data)
    return append(file, struct.pack("<H", len(tags)) + entries + bytes(4))


def append(file, data):
    offset = len(file)
    file += data + bytes(len(data) % 2)
    return offset


def strip_tags(file, size, samples, bits, data):
    return {
        256: (LONG, [size[0]]),
        257: (LONG, [size[1]]),
        258: (SHORT, [bits] * samples),
        259: (SHORT, [1]),
        273: (LONG, [append(file, data)]),
        277: (SHORT, [samples]),
        278: (LONG, [size[1]]),
        279: (LONG, [len(data)]),
    }


def dng(picture, preview, orientation=1):
    """The preview comes first, as in a camera's files."""
    linear = ((np.asarray(picture) / 255 + 0.055) / 1.055) ** 2.4
    rows, columns = np.indices(linear.shape[:2])
    sensor = (65535 * linear[rows, columns, rows % 2 + columns % 2]).astype("<u2")
    file = bytearray(b"II*\0\0\0\0\0")
    first = strip_tags(file, preview.size, 3, 8, preview.tobytes())
    raw = strip_tags(file, picture.size, 1, 16, sensor.tobytes()) | {
        254: (LONG, [0]),
        262: (SHORT, [32803]),
        33421: (SHORT, [2, 2]),
        33422: (BYTE, [0, 1, 1, 2]),
        50717: (LONG, [65535]),
    }
    first |= {
        254: (LONG, [1]),
        262: (SHORT, [2]),
        271: (ASCII, b"Maker\0"),
        272: (ASCII, b"Model\0"),
        274: (SHORT, [orientation]),
        306: (ASCII, b"2021:03:04 05:06:07\0"),
        330: (LONG, [append_directory(file, raw)]),
        50706: (BYTE, [1, 4, 0, 0]),
        50721: (SIGNED_RATIONAL, [part for value in XYZ_TO_SENSOR for part in (value, 10000)]),
        50728: (RATIONAL, [1] * 6),
        50778: (SHORT, [21]),
    }
    file[4:8] = struct.pack("<I", append_directory(file, first))
    return bytes(file)
