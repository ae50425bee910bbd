"""Runs the examples of docs/frameworks.md, taken from the page, in projects of their own."""

import json
import re
import subprocess
import sys

import pytest

import pictures
import signatures
from client import ROOT, Client, save
from plans import plan_of, uses_skgraph
from test_recipes import examples_of

EXAMPLES = examples_of("frameworks.md")

# Each program adds the cat twice, and prints the ids and the plan of each query.
SQLALCHEMY = """
import json, sqlalchemy as sa
from sqlalchemy.orm import Session
from models import Photo

file = open("cat.jpg", "rb").read()
with Session(sa.create_engine("postgresql+psycopg2://")) as session:
    session.add_all([Photo(data=file), Photo(data=file)])
    session.commit()
    exec({queries!r})
    def explain(connection, cursor, statement, parameters, *rest):
        cursor.execute("EXPLAIN " + statement, parameters)
        plans.append(str(cursor.fetchall()))
    plans = []
    sa.event.listen(session.connection(), "before_cursor_execute", explain)
    ids = [[photo.id for photo in session.scalars(each)] for each in (nearest, within, stable)]
    print(json.dumps([ids, plans]))
"""
ALEMBIC_ENVIRONMENT = """
import sqlalchemy, models
from alembic import context

with sqlalchemy.create_engine("postgresql+psycopg2://").begin() as connection:
    context.configure(connection, target_metadata=models.Base.metadata, compare_type=True)
    context.run_migrations()
"""
DJANGO = """
import django, json
django.setup()
from shop.models import Photo

file = open("cat.jpg", "rb").read()
Photo.objects.bulk_create([Photo(data=file)])
changed = Photo.objects.create(data=open("other.jpg", "rb").read())
changed.refresh_from_db()
assert changed.sig.startswith("photo:")
changed.data = file
changed.save()
exec({queries!r})
queries = (nearest, within, stable)
ids = [[photo.id for photo in each] for each in queries]
print(json.dumps([ids, [each.explain() for each in queries]]))
"""
DJANGO_SETTINGS = """
import os

INSTALLED_APPS = ["django.contrib.postgres", "shop"]
ENGINE = "django.db.backends.postgresql"
DATABASES = {"default": {"ENGINE": ENGINE, "NAME": os.environ["PGDATABASE"]}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
SECRET_KEY = "test"
"""


@pytest.fixture
def python(db, tmp_path):
    environment = Client(db).environment | {"DJANGO_SETTINGS_MODULE": "settings"}
    save(tmp_path / "cat.jpg", 100)
    save(tmp_path / "other.jpg", 101)
    return lambda *arguments: subprocess.check_output(
        [sys.executable, *arguments], cwd=tmp_path, env=environment, text=True
    )


def check_queries(db, table, run):
    """Among enough rows for the planner to choose the index by itself."""
    files = [pictures.jpeg(pictures.photo(seed, (32, 32))) for seed in range(40)]
    db.execute(
        f"""INSERT INTO {table} (data)
            SELECT file FROM unnest(%b::bytea[]) file, generate_series(1, 50)""",
        [files],
    )
    db.execute(f"ANALYZE {table}")
    (nearest, within, stable), plans = json.loads(run())
    query = f"SELECT id, emd(sig, (SELECT sig FROM {table} WHERE id = 2001)) FROM {table}"
    distances = dict(db.execute(query).fetchall())
    assert sorted(within) == stable[:2] == [2001, 2002]
    assert stable == sorted(stable, key=lambda id_: (distances[id_], id_))
    for ids in (nearest, stable):
        assert [distances[id_] for id_ in ids] == sorted(distances.values())[:10]
    assert [uses_skgraph(plan) for plan in plans] == [True] * 3, plans


def test_sqlalchemy_with_alembic(db, tmp_path, python):
    models, *queries = EXAMPLES["SQLAlchemy"]
    (tmp_path / "models.py").write_text(models)
    python("-m", "alembic", "init", "migrations")
    (tmp_path / "migrations/env.py").write_text(ALEMBIC_ENVIRONMENT)
    template = tmp_path / "migrations/script.py.mako"
    template.write_text(template.read_text().replace("import op\n", "import op\nimport models\n"))
    for command in (
        "revision --autogenerate --rev-id 1",
        "upgrade head",
        "revision --autogenerate --rev-id 2",
    ):
        python("-W", "error:Did not recognize type", "-m", "alembic", *command.split())
    assert "op." not in (tmp_path / "migrations/versions/2_.py").read_text()
    check_queries(db, "photos", lambda: python("-c", SQLALCHEMY.format(queries="".join(queries))))


def test_django(db, tmp_path, python):
    models, *queries = EXAMPLES["Django"]
    save(tmp_path / "shop/models.py", models.encode())
    save(tmp_path / "shop/__init__.py", b"")
    (tmp_path / "settings.py").write_text(DJANGO_SETTINGS)
    for command in ("makemigrations shop", "migrate", "makemigrations --check"):
        python("-m", "django", *command.split())
    check_queries(db, "shop_photo", lambda: python("-c", DJANGO.format(queries="".join(queries))))


def test_forms_that_no_index_can_serve(db):
    query = f"'{signatures.create_table(db, 'photos', 'photo', 2000)[0]}'"
    db.execute("CREATE INDEX ON photos USING skgraph (sig); ANALYZE; SET enable_seqscan = off")
    page = (ROOT / "docs/frameworks.md").read_text().replace(", q", f", {query}")
    pairs = re.findall(r"^\| `(.*)` \| `(.*)` \|$", page, flags=re.M)
    assert len(pairs) == 4
    for slow, fast in pairs:
        assert not uses_skgraph(plan_of(db, slow))
        assert uses_skgraph(plan_of(db, fast))
        assert sorted(db.execute(slow)) == sorted(db.execute(fast)) != []
