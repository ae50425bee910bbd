"""tools/demo, from a copy of the tree so that its build disturbs no other test's."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from client import ROOT, album, save


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    tree = tmp_path_factory.mktemp("demo") / "tree"
    others = shutil.ignore_patterns(
        ".git", "unit-*", "fuzz", "mypy", "results", "output_iso", "regression.*"
    )
    shutil.copytree(ROOT, tree, ignore=others)

    def run(*arguments, status=0):
        command = [tree / "tools/demo", *arguments]
        result = subprocess.run(command, capture_output=True, check=False)
        assert result.returncode == status, result.stderr
        return os.fsdecode(result.stdout + (result.stderr if status else b""))

    return run


def test_own_photos(demo):
    lines = demo().splitlines()
    hits = [Path(line.split("\t")[1]) for line in lines if "\t" in line]
    assert len(hits) == 10
    assert len({hit.name.split("-")[0] for hit in hits[:5]}) == 1
    assert any("Index Scan using images_sig_idx" in line for line in lines)
    assert Path(lines[-1]).read_text().count("<figure") == 11
    assert not hits[0].parents[1].exists()


def test_a_folder(demo, tmp_path):
    save(tmp_path / "broken.jpg", b"")
    assert "no readable image" in demo(tmp_path, status=1)
    album(tmp_path, 1)
    save(tmp_path / "z \udcff\n", 5)
    output = demo(tmp_path)
    assert "2 added" in output
    assert f"0.000000\t$'{tmp_path}/z \\377\\n'" in output
    assert "not one folder" in demo(tmp_path / "absent", status=2)
