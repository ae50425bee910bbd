"""Runs the rbir that is first on PATH, and makes files for it."""

import json
import os
import select
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

import pictures

DONE, FAILED, USAGE, UNREADABLE, NO_CONNECTION = range(5)
ROOT = Path(__file__).resolve().parents[2]

# Root reads every file, unless it gives that right up.
ORDINARY_RIGHTS = (
    ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
)


def with_own_mounts(*steps):
    """A prefix for a command that alone sees what these shell commands mount."""
    return ["unshare", "--mount", "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"]


def skip_unless_it_mounts(prefix):
    if subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("needs the right to mount")


class Client:
    def __init__(self, db):
        self.db = db
        self.environment = os.environ | {"PGDATABASE": db.info.dbname}

    def start(self, *arguments, prefix=(), **options):
        defaults = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        command = [*prefix, shutil.which("rbir"), *arguments]
        return subprocess.Popen(command, env=self.environment, **defaults | options)

    def run(self, *arguments, status=DONE, **options):
        """Returns stdout and stderr, in which paths read as os.fsdecode has them."""
        process = self.start(*arguments, **options)
        output, errors = (os.fsdecode(text or b"") for text in process.communicate(timeout=300))
        assert process.returncode == status, errors
        return output, errors

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json")[0].encode())

    def sent_by(self, folder, *arguments, status=DONE, **options):
        """What a command sends to the server, seen by a relay whose socket is in the folder."""
        info, path, sent = self.db.info, folder / ".s.PGSQL.1", b""
        with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as server:
            listener.bind(str(path))
            listener.listen()
            process = self.start(*arguments, "-h", folder, "-p1", **options)
            server.connect(f"{info.host}/.s.PGSQL.{info.port}")
            with listener.accept()[0] as client:
                while data := (source := select.select([client, server], [], [])[0][0]).recv(65536):
                    (server if source is client else client).sendall(data)
                    sent += data if source is client else b""
        path.unlink()
        errors = process.communicate()[1]
        assert process.returncode == status, errors
        return sent

    def loaded(self, table="images"):
        rows = self.db.execute(f"SELECT path_bytes FROM {table}")
        return sorted(Path(os.fsdecode(path)) for (path,) in rows)


def save(path, content):
    """The content is a file's bytes, a picture, or the seed of a small one."""
    if isinstance(content, int):
        content = pictures.photo(content, (192, 128))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else pictures.jpeg(content))
    return path


def album(folder, count):
    return sorted(save(folder / f"{seed:03}.jpg", seed) for seed in range(count))


def converted(file, ending, *options):
    """Encodes the bytes of a PNG or JPEG as "heic", "avif" or "jxl"."""
    with tempfile.TemporaryDirectory() as folder:
        source = save(Path(folder, "a.png" if file.startswith(b"\x89PNG") else "a.jpg"), file)
        target = Path(folder, f"a.{ending}")
        command = {
            "heic": ["heif-enc", "-q", "90", "-p", "preset=ultrafast"],
            "avif": ["avifenc", "--min", "0", "--max", "8", "--speed", "9"],
            "jxl": ["cjxl", "--effort", "3"],
        }[ending]
        output = [target] if ending == "jxl" else ["-o", target]
        subprocess.run([*command, *options, source, *output], check=True, capture_output=True)
        return target.read_bytes()
