"""A private server that first has the released rbir, and then this tree's."""

import os
import subprocess
from pathlib import Path

import psycopg

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "0.1.0"
RELEASE_COMMIT = "717676421d9c08ba4313452805e2afee769c69e6"


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def has_history():
    command = ["git", "-C", ROOT, "cat-file", "-e", RELEASE_COMMIT]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def shell(script):
    """With the functions of tools/lib/server.sh."""
    return run("bash", "-euc", f"source tools/lib/server.sh; {script}", cwd=ROOT).strip()


def release_tree():
    """It stays in build/, so that it is compiled only once for each server."""
    tree = ROOT / "build" / f"release-{RELEASE}"
    if not tree.exists():
        unfinished = tree.with_name(f"{tree.name}.new")
        unfinished.mkdir(parents=True, exist_ok=True)
        shell(f"git archive {RELEASE_COMMIT} | tar -x -C build/{unfinished.name}")
        unfinished.rename(tree)
    return tree


class Installation:
    def __init__(self):
        self.folder = shell("new_scratch")
        self.host = f"{self.folder}/cluster"
        self.bindir = self.folder + "/server/install" + shell('"$PG_CONFIG" --bindir')

    def start(self, tree):
        shell(f"{self.staging(tree)}; start_cluster {self.folder}")

    def install(self, tree):
        """Replaces rbir's files under the running server, as a package manager does."""
        shell(self.staging(tree))

    def staging(self, tree):
        return f"RBIR_ROOT=./{tree.relative_to(ROOT)}; stage_server {self.folder}/server"

    def remove(self):
        shell(f"PATH={self.bindir}:$PATH; stop_cluster {self.folder}; rm -rf {self.folder}")

    def connect(self, database):
        return psycopg.connect(
            host=self.host, port=5432, user="postgres", dbname=database, autocommit=True
        )

    def create_database(self, name):
        with self.connect("postgres") as admin:
            admin.execute(f"CREATE DATABASE {name}")
        with self.connect(name) as db:
            db.execute("CREATE EXTENSION rbir")

    def run(self, program, *arguments):
        server = {"PGHOST": self.host, "PGPORT": "5432", "PGUSER": "postgres"}
        return run(f"{self.bindir}/{program}", *arguments, env=os.environ | server)
