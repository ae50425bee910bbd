"""TIFF files of any layout, written without a TIFF library."""

import struct
import zlib

import numpy as np

WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE, CMYK, YCBCR, LAB, SENSOR = 0, 1, 2, 3, 5, 6, 8, 32803
SUBFILE, WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC = 254, 256, 257, 258, 259, 262
MAKE, ORIENTATION, COLORMAP, CHILDREN, EXTRA_SAMPLES, SAMPLE_FORMAT = 271, 274, 320, 330, 338, 339
PROFILE, DNG_VERSION = 34675, 50706
MEANINGLESS, PREMULTIPLIED, STRAIGHT = 0, 1, 2
LONG_TAGS = {SUBFILE, WIDTH, HEIGHT, 273, 278, 279, 322, 323, 324, 325, CHILDREN}


def packed(block, bits, order):
    rows = block.reshape(len(block), -1)
    if bits in (8, 16, 32):
        return rows.astype(f"{order}u{bits // 8}").tobytes()
    digits = rows[..., None] >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(rows), -1).astype(np.uint8), axis=1).tobytes()


class Writer:
    """Directories follow their data. Each method returns the offset of what it has added."""

    def __init__(self, order="<", big=False):
        self.order, self.big = order, big
        self.word = order + ("Q" if big else "I")
        version = struct.pack(f"{order}HHH", 43, 8, 0) if big else struct.pack(f"{order}H", 42)
        self.file = bytearray((b"II" if order == "<" else b"MM") + version)
        self.link = len(self.file)
        self.file += struct.pack(self.word, 0)

    def add(self, data):
        self.file += bytes(len(self.file) % 2) + data
        return len(self.file) - len(data)

    def entry(self, tag, value):
        if isinstance(value, bytes):
            kind, count, data = {MAKE: 2, DNG_VERSION: 1}.get(tag, 7), len(value), value
        else:
            kind, count = 4 if tag in LONG_TAGS else 3, np.size(value)
            data = np.array(value, f"{self.order}u{4 if kind == 4 else 2}").tobytes()
        room = struct.calcsize(self.word)
        place = data.ljust(room, b"\0") if len(data) <= room else self.pointer(self.add(data))
        return struct.pack(f"{self.order}HH", tag, kind) + self.pointer(count) + place

    def pointer(self, offset):
        return struct.pack(self.word, offset)

    def chain(self, offset):
        struct.pack_into(self.word, self.file, self.link, offset)

    def directory(self, tags, chained=True):
        entries = [self.entry(tag, tags[tag]) for tag in sorted(tags) if tags[tag] is not None]
        count = struct.pack(self.word if self.big else f"{self.order}H", len(entries))
        offset = self.add(count + b"".join(entries) + self.pointer(0))
        if chained:
            self.chain(offset)
            self.link = len(self.file) - struct.calcsize(self.word)
        return offset

    def page(self, samples, photometric=RGB, bits=8, tags=None, chained=True, **cutting):
        samples = np.atleast_3d(samples).astype(np.int64)
        height, width, channels = samples.shape
        basics = {WIDTH: width, HEIGHT: height, BITS: [bits] * channels, 277: channels}
        data = self.pixels(samples, bits, **cutting)
        return self.directory(basics | {PHOTOMETRIC: photometric} | data | (tags or {}), chained)

    def pixels(self, samples, bits, tile=None, planar=False, deflate=False):
        height, width, channels = samples.shape
        across, down = tile or (width, 7)
        if tile:
            samples = np.pad(samples, ((0, -height % down), (0, -width % across), (0, 0)))
        blocks = [
            packed(plane[top : top + down, left : left + across], bits, self.order)
            for plane in (np.split(samples, channels, axis=2) if planar else [samples])
            for top in range(0, height, down)
            for left in range(0, width, across)
        ]
        blocks = [zlib.compress(block, 1) if deflate else block for block in blocks]
        offsets, sizes = [self.add(block) for block in blocks], [len(block) for block in blocks]
        strips = {273: offsets, 278: down, 279: sizes}
        tiles = {322: across, 323: down, 324: offsets, 325: sizes}
        return {COMPRESSION: 8 if deflate else 1, 284: 1 + planar} | (tiles if tile else strips)

    def bytes(self):
        return bytes(self.file)


def tiff(samples, *arguments, order="<", big=False, **options):
    """One page. The samples are indexed by row, column and channel."""
    writer = Writer(order, big)
    writer.page(np.asarray(samples), *arguments, **options)
    return writer.bytes()


def camera_file(preview, tags, sensor_tags=None, hidden_bytes=0):
    """A preview first, and the sensor's data in a child directory or in none."""
    writer = Writer()
    writer.add(bytes(hidden_bytes + 8))
    tags = {MAKE: b"Camera\0"} | tags
    if sensor_tags is not None:
        sensor = writer.page(np.zeros((20, 30)), SENSOR, 16, sensor_tags, chained=False)
        tags[CHILDREN] = sensor
    writer.page(np.asarray(preview), tags=tags)
    return writer.bytes()
