"""Times extraction beside OpenCV's SIFT and ORB, on one thread."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from reuse.library import TO_ASK, TO_STORE, extract_last_read, read, regions

ROUNDS = 3
# The peers get a large photo at the number of pixels that a query is made from.
MOST_PIXELS = 400_000


def least_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def times_of(file: bytes) -> dict[str, float]:
    decode = partial(cv2.imdecode, np.frombuffer(file, np.uint8), cv2.IMREAD_GRAYSCALE)
    gray = decode()
    scale = min(1, (MOST_PIXELS / gray.size) ** 0.5)
    gray = cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    times = {
        "SIFT": least_time(partial(cv2.SIFT_create().detectAndCompute, gray, None)),
        "ORB": least_time(partial(cv2.ORB_create().detectAndCompute, gray, None)),
        "OpenCV's decoding to gray": least_time(decode),
    }
    for name, purpose in ("to store", TO_STORE), ("to ask", TO_ASK):
        times[f"decoding and scaling {name}"] = least_time(partial(read, file, purpose))
        times[f"regions {name}"] = least_time(partial(extract_last_read, purpose))
        times[f"file to regions {name}"] = least_time(partial(regions, file, purpose))
    return times


def report(paths: list[Path]) -> None:
    cv2.setNumThreads(1)
    rows = [times_of(path.read_bytes()) for path in paths]
    means = {name: sum(row[name] for row in rows) / len(rows) for name in rows[0]}
    print(f"{f'{len(rows)} pictures':32}{'CPU ms':>8}{'SIFT / this':>13}{'ORB / this':>13}")
    for name, seconds in means.items():
        ratios = "".join(f"{means[peer] / seconds:13.1f}" for peer in ("SIFT", "ORB"))
        print(f"{name:32}{1000 * seconds:8.2f}{ratios if name.startswith('regions') else ''}")
