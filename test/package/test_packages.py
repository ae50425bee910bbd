"""Installs rbir in each way that it is handed out, outside the checkout, and uses it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import pictures

ROOT = Path(__file__).resolve().parents[2]
PG_CONFIG = os.environ.get("PG_CONFIG", "pg_config")


def run(*command, status=0, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stderr if status else result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The tree as it stands, committed, so that changes are tested before they are."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "--git-dir", folder / ".git", "--work-tree", ROOT]
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", "init", folder)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, *author, "commit", "--no-gpg-sign", "--no-verify", "--message", "The tree")
    run("git", "checkout", "--", ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def archive(repository):
    run("make", "dist", cwd=repository)
    (file,) = repository.glob("rbir-*.zip")
    return file


def unpack(archive, folder):
    run("unzip", archive, cwd=folder)
    return folder / archive.stem


def check_main_job(folder, *install, **options):
    for seed, name in enumerate("abc"):
        (folder / f"{name}.jpg").write_bytes(pictures.jpeg(pictures.photo(seed)))
    (folder / "query").write_bytes(pictures.jpeg(pictures.photo(1, (300, 200))))
    output = run(ROOT / "test/package/use-package", folder, *install, **options)
    assert output.splitlines() == ["2", str(folder / "b.jpg"), "manual"]


def test_metadata(archive, tmp_path):
    source = unpack(archive, tmp_path)
    meta = json.loads((source / "META.json").read_text())
    # What version 1.0.0 of PGXN's specification requires.
    assert {"abstract", "maintainer", "license", "provides", "meta-spec"} <= meta.keys()
    assert re.fullmatch(r"\d+\.\d+\.\d+", meta["version"])
    assert archive.name == f"{meta['name']}-{meta['version']}.zip"
    extension = meta["provides"]["rbir"]
    assert extension["version"] == meta["version"]
    assert (source / extension["file"]).is_file()
    assert (source / extension["docfile"]).is_file()
    for name in ("CHANGELOG.md", "debian/changelog", "docs/rbir.1"):
        assert meta["version"] in (source / name).read_text()[:100]


def test_pgxn_archive(archive, tmp_path):
    jobs = os.environ | {"MAKEFLAGS": f"-j{os.cpu_count()}"}
    install = ["pgxn", "install", "--nosudo", "--pg_config", shutil.which(PG_CONFIG), archive]
    check_main_job(tmp_path, *install, env=jobs)


def test_clone(repository, tmp_path):
    run("git", "clone", repository.as_uri(), tmp_path / "a clone")
    make = ["make", "-C", tmp_path / "a clone", f"-j{os.cpu_count()}"]
    run(*make)
    check_main_job(tmp_path, *make, "install")
    assert run("git", "status", "--short", cwd=tmp_path / "a clone") == ""

    stage = tmp_path / "stage"
    run(*make, "install", f"DESTDIR={stage}", "LINK_PREFIX=/usr/local")
    bindir = Path(run(PG_CONFIG, "--bindir").strip())
    assert (stage / "usr/local/bin/rbir").readlink() == bindir / "rbir"
    run(*make, "uninstall", f"DESTDIR={stage}", "LINK_PREFIX=/usr/local")
    assert [path for path in stage.rglob("*") if not path.is_dir()] == []


def test_debian_packages(archive, tmp_path):
    packaged = re.fullmatch(r"/usr/lib/postgresql/(\d+)/bin\n", run(PG_CONFIG, "--bindir"))
    if not packaged:
        pytest.skip("the server under test is not from a Debian package")
    only_this_server = os.environ | {"PG_SUPPORTED_VERSIONS": packaged[1]}
    only_this_server.pop("PG_CONFIG", None)
    run("dpkg-buildpackage", "-b", "--no-sign", cwd=unpack(archive, tmp_path), env=only_this_server)
    (extension,) = tmp_path.glob(f"postgresql-{packaged[1]}-rbir_*.deb")
    (client,) = tmp_path.glob("rbir_*.deb")
    assert "libwebp" in run("dpkg-deb", "--field", extension, "Depends")
    assert "libheif" not in run("dpkg-deb", "--field", extension, "Depends")
    assert "libheif" in run("dpkg-deb", "--field", client, "Depends")
    assert "./usr/bin/rbir\n" in run("dpkg-deb", "--contents", client)
    extract = 'for package; do dpkg-deb --extract "$package" "$DESTDIR"; done'
    check_main_job(tmp_path, "sh", "-ec", extract, "sh", extension, client)


@pytest.mark.parametrize(
    ("header", "package"),
    [("gif_lib.h", "libgif-dev"), ("lcms2.h", "liblcms2-dev"), ("jansson.h", "libjansson-dev")],
)
def test_missing_library_is_named(archive, tmp_path, header, package):
    """The compiler gets a view of /usr/include that lacks one library."""
    source = unpack(archive, tmp_path)
    (tmp_path / "root/usr/include").mkdir(parents=True)
    for entry in Path("/usr/include").iterdir():
        if entry.name != header:
            (tmp_path / "root/usr/include" / entry.name).symlink_to(entry)
    if run(PG_CONFIG, "--includedir").strip() == "/usr/include":
        pytest.skip("the server's own flags would show the compiler all of /usr/include")
    errors = run("make", f"CC=gcc --sysroot={tmp_path}/root", cwd=source, status=2)
    assert re.findall(r"install the package (\S+)", errors) == [package]
    assert not list(source.rglob("*.o"))


def test_another_libjpeg_is_refused(repository, tmp_path):
    """What sets the headers of libjpeg-turbo apart from those of IJG is taken out of them."""
    (tmp_path / "jpeglib.h").write_text("#include_next <jpeglib.h>\n#undef LIBJPEG_TURBO_VERSION\n")
    build = ("-f", "test/unit/Makefile", f"BUILD={tmp_path}", f"CFLAGS=-isystem {tmp_path}")
    target = tmp_path / "core/src/image/formats/jpeg.o"
    assert "libjpeg-turbo" in run("make", *build, target, status=2, cwd=repository)


def test_missing_server_is_named(repository):
    assert "postgresql-server-dev" in run("make", "PG_CONFIG=absent", cwd=repository, status=2)


@pytest.mark.parametrize(("number", "status"), [(150000, 2), (150001, 0), (180099, 0), (190000, 2)])
def test_server_versions(repository, number, status):
    output = run("make", "print-lint-flags", f"VERSION_NUM={number}", cwd=repository, status=status)
    assert ("needs PostgreSQL 15.1 to 18" in output) == (status != 0)
