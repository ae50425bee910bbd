"""Closed descriptors, full disks and readers that stop early."""

import os
import signal

import pytest

from client import FAILED, UNREADABLE, Client, album, save


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("photos")


@pytest.fixture(scope="module")
def library(module_db, folder):
    # Their lines are more than stdout holds back.
    for number in range(30):
        save(folder / ("long name " * 24) / f"{number} {'n' * 200}.jpg", 1)
    save(folder / "query.jpg", 1)
    client = Client(module_db)
    client.run("load", folder)
    return client


@pytest.fixture(params=["search", "duplicates"])
def command(request, folder):
    return ["search", folder / "query.jpg", "-n40"] if request.param == "search" else ["duplicates"]


def redirected(redirection):
    return ["sh", "-c", f'exec "$@" {redirection}', "sh"]


def test_closed_stdout_is_a_failure_to_write(library, command, tmp_path):
    sent = library.sent_by(tmp_path, *command, prefix=redirected(">&-"), status=FAILED)
    assert b"long name" not in sent
    errors = library.run(*command, prefix=redirected(">&-"), status=FAILED)[1]
    assert errors == "rbir: cannot write the output: Bad file descriptor\n"


def test_closed_stderr_costs_only_the_messages(rbir, tmp_path):
    save(tmp_path / "0 broken.jpg", b"broken")
    photos = album(tmp_path, 2)
    output = rbir.run("load", tmp_path, prefix=redirected("2>&-"), status=UNREADABLE)[0]
    assert output.startswith("2 added")
    assert rbir.loaded() == photos


def test_page_is_replaced_whole_or_not_at_all(library, command, tmp_path):
    page = save(tmp_path / "page.html", b"the last page")
    page.chmod(0o600)
    link = tmp_path / "link.html"
    link.symlink_to(page)
    errors = library.run(*command, "--html", link, prefix=["prlimit", "--fsize=999"], status=FAILED)
    assert "too large" in errors[1]
    assert page.read_bytes() == b"the last page"
    assert sorted(tmp_path.iterdir()) == [link, page]
    library.run(*command, "--html", link)
    assert page.read_text().endswith("</html>\n")
    assert link.is_symlink()
    assert page.stat().st_mode & 0o777 == 0o600


def test_page_is_written_although_nobody_reads_the_output(library, command, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    library.run(*command, "--html", tmp_path / "a.html", stdout=writer, status=-signal.SIGPIPE)
    os.close(writer)
    assert (tmp_path / "a.html").read_text().endswith("</html>\n")
