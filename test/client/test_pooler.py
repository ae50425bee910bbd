"""Every command through PgBouncer in transaction mode."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest

from client import FAILED, UNREADABLE, album, save

SESSIONS = 3

# PgBouncer refuses to run as root.
AS_SERVER_USER = (
    ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
)

# It sets these for each of its clients.
STATE = """SELECT ARRAY(SELECT name || setting FROM pg_settings WHERE source = 'session'
                        AND name NOT IN ('application_name', 'client_encoding')),
                  ARRAY(SELECT statement FROM pg_prepared_statements),
                  ARRAY(SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND pid = backend),
                  pg_my_temp_schema(), backend FROM pg_backend_pid() backend"""


@pytest.fixture
def pooler(db):
    """The connection string of a pool that gives each transaction the next of its sessions."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder, info = Path(name), db.info
        folder.chmod(0o777)
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n{info.dbname} = host={info.host} port={info.port} user={info.user}\n"
            f"[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 6432\nauth_type = any\n"
            f"pool_mode = transaction\ndefault_pool_size = {SESSIONS}\nserver_round_robin = 1\n"
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        with subprocess.Popen(
            [*AS_SERVER_USER, program, "-q", folder / "pgbouncer.ini"]
        ) as process:
            while not (folder / ".s.PGSQL.6432").exists():
                assert process.poll() is None
                time.sleep(0.005)
            yield f"host={folder} port=6432 dbname={info.dbname}"
            process.kill()


def sessions_of(pooler):
    with ExitStack() as stack:
        open_at_once = [stack.enter_context(psycopg.connect(pooler)) for _ in range(SESSIONS)]
        return sorted(connection.execute(STATE).fetchone() for connection in open_at_once)


def test_commands_work_and_leave_nothing_behind(rbir, pooler, tmp_path):
    rbir.db.execute('CREATE SCHEMA "off the path"; ALTER EXTENSION rbir SET SCHEMA "off the path"')
    rbir.db.execute(
        f"ALTER DATABASE {rbir.db.info.dbname} SET bytea_output = escape;"
        f"ALTER DATABASE {rbir.db.info.dbname} SET extra_float_digits = -10"
    )
    before = sessions_of(pooler)
    folder = tmp_path / "photos"
    query, moved, deleted, broken = album(folder, 4)
    save(folder / "again.jpg", 0)

    assert rbir.run("load", "-d", pooler, "-j4", "--store", folder)[0].startswith("5 added")
    moved.rename(folder / "moved.jpg")
    deleted.unlink()
    save(broken, b"broken")
    summary = rbir.run("load", "-d", pooler, "--prune", folder, status=UNREADABLE)[0]
    assert summary == "0 added, 0 updated, 2 unchanged, 1 unreadable, 1 moved, 1 pruned\n"
    for command in (
        ["search", query],
        ["search", query, "--copies"],
        ["search", query, "--contains"],
        ["search", query, "--region", "0,0,99,99"],
        ["search", "--color", "ff0000"],
        ["duplicates"],
    ):
        pooled = rbir.json(*command, "-d", pooler, "--html", tmp_path / "page.html")
        assert pooled == rbir.json(*command) != []
    assert sessions_of(pooler) == before
    rbir.run("load", "-d", pooler, "--table", "absent.images", folder, status=FAILED)
    assert [state[:4] for state in sessions_of(pooler)] == [([], [], [], 0)] * SESSIONS
