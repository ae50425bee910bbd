"""skregions beside OpenCV's FLANN matcher over ORB and SIFT, in memory and on one thread.

The peer's descriptors vote for pictures by their nearest neighbors, and RANSAC confirms those
with the most votes.
"""

import statistics
import time
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from timings import regions
from timings.measure import column_of, connect, heading, race, verdict

ROWS = 10_000
STORED, ASKED = 264, 1000
SHORT_LIST = 5
LEAST_INLIERS = 8
KD_TREES = {"algorithm": 1, "trees": 4}
LSH = {"algorithm": 6, "table_number": 6, "key_size": 24, "multi_probe_level": 1}

Array = NDArray[Any]


def describe(detector: Any, file: bytes) -> tuple[Array, Array]:
    gray = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_GRAYSCALE)
    points, descriptors = detector.detectAndCompute(gray, None)
    if descriptors is None:
        kind = np.float32 if detector.descriptorType() == cv2.CV_32F else np.uint8
        descriptors = np.empty((0, detector.descriptorSize()), kind)
    return np.array([point.pt for point in points], np.float32).reshape(-1, 2), descriptors


class Peer:
    def __init__(self, create: Any, parameters: dict[str, int], files: list[bytes]) -> None:
        detector = create(STORED)
        points, descriptors = zip(*(describe(detector, file) for file in files), strict=True)
        self.owners = np.repeat(np.arange(len(files)), [len(each) for each in points])
        self.points, self.descriptors = np.vstack(points), np.vstack(descriptors)
        self.index = cv2.flann_Index(self.descriptors, parameters)

    def search(self, points: Array, descriptors: Array, checks: int) -> list[int]:
        if len(points) == 0:
            return []
        nearest = self.index.knnSearch(descriptors, 1, params={"checks": checks})[0][:, 0]
        points, nearest = points[nearest >= 0], nearest[nearest >= 0]
        photos, votes = np.unique(self.owners[nearest], return_counts=True)
        found = []
        for place in np.argsort(-votes)[:SHORT_LIST]:
            if votes[place] >= LEAST_INLIERS:
                voters = self.owners[nearest] == photos[place]
                _, inliers = cv2.estimateAffine2D(points[voters], self.points[nearest[voters]])
                found += [photos[place]] if inliers.sum() >= LEAST_INLIERS else []
        return found


def run() -> None:
    heading(f"Search of {ROWS:,} different photos beside FLANN, extraction aside")
    cv2.setNumThreads(1)
    with connect() as db:
        files = column_of(db, f"SELECT data FROM originals WHERE photo < {ROWS} ORDER BY photo")
        reuses = column_of(db, "SELECT data FROM reuses ORDER BY photo")
        ours = regions.by_regions(db, regions.built(db, ROWS))
    race([ours], rounds=3)
    print(f"{ours.summary()}, caught {regions.caught(ours):.1%}")

    for name, create, parameters, efforts in (
        ("ORB, LSH", cv2.ORB_create, LSH, [32]),
        ("SIFT, k-d trees", cv2.SIFT_create, KD_TREES, [8, 32, 128]),
    ):
        peer = Peer(create, parameters, files)
        queries = [describe(create(ASKED), file) for file in reuses]
        for checks in efforts:
            start = time.process_time()
            answers = [peer.search(*query, checks) for query in queries]
            mean = 1000 * (time.process_time() - start) / len(queries)
            share = statistics.fmean(photo in found for photo, found in enumerate(answers))
            print(f"{name}, {checks} checks: {mean:.1f} ms, caught {share:.1%}; ", end="")
            print(verdict(mean / ours.mean, 2), flush=True)
