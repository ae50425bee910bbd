"""The default of --jobs under the memory limit of a container or service."""

import os
import time

import pytest

import pictures
from client import DONE, save, skip_unless_it_mounts, with_own_mounts

SMALL, LARGE = 600 << 20, 1 << 40
NO_LIMIT_IN_VERSION_1 = 9223372036854771712


def in_group(group, limits):
    """A prefix for a command that sees only this line of /proc/self/cgroup, and these limits."""
    steps = ["mount -t tmpfs none /sys/fs/cgroup", "cd /sys/fs/cgroup", f"echo {group} > own"]
    steps += [f"mkdir -p $(dirname {path}) && echo {n} > {path}" for path, n in limits.items()]
    return with_own_mounts(*steps, "mount --bind own /proc/$$/cgroup")


def most_threads(rbir, folder, *options, prefix=()):
    rbir.db.execute("DROP TABLE IF EXISTS images")
    process, most = rbir.start("load", folder, *options, prefix=prefix), 0
    while process.poll() is None:
        most = max(most, len(os.listdir(f"/proc/{process.pid}/task")))
        time.sleep(0.001)
    errors = process.communicate()[1]
    assert process.returncode == DONE, errors
    return most


def test_a_small_limit_leaves_one_job(rbir, tmp_path):
    skip_unless_it_mounts(in_group("0::/", {}))
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    content = pictures.jpeg(pictures.photo(1, (1200, 900)))
    for number in range(40):
        save(tmp_path / f"{number}.jpg", content + bytes(number))
    one_job = most_threads(rbir, tmp_path, "--jobs", "1")

    def runs_one_job(group, limits):
        return most_threads(rbir, tmp_path, prefix=in_group(group, limits)) == one_job

    assert not runs_one_job("0::/a/b", {"a/memory.max": LARGE, "a/b/memory.max": "max"})
    assert runs_one_job("0::/a/b", {"a/memory.max": SMALL, "a/b/memory.max": LARGE})
    assert runs_one_job("0::/seen/from/the/host", {"memory.max": SMALL})
    assert runs_one_job("4:memory:/a", {"memory/a/memory.limit_in_bytes": SMALL})
    assert not runs_one_job(
        "4:memory:/a", {"memory/a/memory.limit_in_bytes": NO_LIMIT_IN_VERSION_1}
    )
