"""Runs the examples of docs/recipes.md and docs/imgsmlr.md, taken from the pages."""

import re
import subprocess
import sys

import pytest
from PIL import ImageOps

import pictures
from client import ROOT, Client, save

COUNT = 40
CAT = COUNT + 1
MIRRORED_CAT = 9


def examples_of(page):
    """The code blocks under each heading."""
    sections = re.split(r"^## (.*)\n", (ROOT / "docs" / page).read_text(), flags=re.M)[1:]
    return {
        heading: re.findall(r"^```\w+\n(.*?)^```", text, flags=re.M | re.S)
        for heading, text in zip(sections[::2], sections[1::2], strict=True)
    }


RECIPES = examples_of("recipes.md")


class Reader:
    """Someone who has followed the page's first steps."""

    def __init__(self, db, folder):
        self.db, self.folder, self.settings = db, folder, ""
        cat = pictures.photo(100, (192, 128))
        save(folder / "cat.jpg", cat)
        self.psql(*RECIPES["The table"])
        for number in range(1, COUNT + 1):
            # Each picture is there twice, for ties.
            picture = pictures.photo(number // 2, (192, 128))
            data = pictures.jpeg(ImageOps.mirror(cat) if number == MIRRORED_CAT else picture)
            db.execute("INSERT INTO images (album, data) VALUES (%s, %s)", [number % 4, data])
        (upload,) = RECIPES["A file from psql"]
        self.psql(upload)
        self.settings = upload.splitlines()[0] + "\n" + RECIPES["Similar images"][0].splitlines()[0]

    def run(self, *command, script=None):
        result = subprocess.run(
            command,
            input=script,
            cwd=self.folder,
            env=Client(self.db).environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        return [line.split(" ", 1) for line in result.stdout.splitlines()]

    def psql(self, *examples):
        # The tables are too small for the planner to want the index by itself.
        script = "\n".join([self.settings, "SET enable_seqscan = off;", *examples])
        return self.run("psql", "-XAtq", "-F", " ", "-v", "ON_ERROR_STOP=1", script=script)

    def assert_indexed(self, example):
        plan = self.psql("EXPLAIN " + example.strip().split("\n\n")[-1])
        assert re.search(r"Order By: .*<->|Index Cond: .*(<~|&&)", " ".join(sum(plan, [])))

    def ranking(self, query=CAT, condition="true"):
        """Distances and ids, from sorting all of them here."""
        rows = self.db.execute(
            f"SELECT emd(sig, (SELECT sig FROM images WHERE id = {query})), id FROM images"
            f" WHERE {condition}"
        )
        return sorted(rows)


@pytest.fixture(scope="module")
def reader(module_db, tmp_path_factory):
    return Reader(module_db, tmp_path_factory.mktemp("recipes"))


def assert_nearest(rows, ranking, count=10):
    """Ties may come in any order."""
    found = [(float(distance), int(number)) for number, distance in rows]
    assert [distance for distance, _ in found] == [distance for distance, _ in ranking[:count]]
    assert len(set(found) & set(ranking)) == len(found) > 0


def test_every_example_is_run():
    counts = [len(examples) for examples in RECIPES.values()]
    assert counts == [1, 1, 3, 1, 1, 2, 2, 2, 1, 1, 1]


def test_similar_images(reader):
    to_file, to_row, to_album = RECIPES["Similar images"]
    assert_nearest(reader.psql(to_file), reader.ranking())
    assert_nearest(reader.psql(to_row), reader.ranking(5, "id <> 5"))
    pairs = reader.psql(to_album)
    assert len(pairs) == 3
    assert pairs[0] == [str(CAT), str(MIRRORED_CAT)]
    for example in (to_file, to_row, to_album):
        reader.assert_indexed(example)


def test_copies_at_upload(reader):
    (example,) = RECIPES["Copies at upload"]
    assert {int(number) for (number,) in reader.psql(example)} == {CAT, MIRRORED_CAT}
    reader.assert_indexed(example)


def test_other_views_first(reader):
    """A collage that holds the cat looks little like it."""
    (example,) = RECIPES["Other views first"]
    collage = pictures.flat("navy", (400, 300))
    collage.paste(pictures.photo(100, (192, 128)), (30, 40))
    reader.db.execute("INSERT INTO images (id, data) VALUES (0, %s)", [pictures.jpeg(collage)])
    found = [int(number) for (number,) in reader.psql(example)]
    ranking = reader.ranking()
    reader.db.execute("DELETE FROM images WHERE id = 0")
    assert 0 not in [number for _, number in ranking[:10]]
    assert found[:3] == [CAT, MIRRORED_CAT, 0]
    distances = {number: distance for distance, number in ranking}
    assert [distances[number] for number in found[3:]] == [each for each, _ in ranking[2:9]]
    reader.assert_indexed(example)


def test_filters(reader):
    by_album, by_distance = RECIPES["Filters"]
    assert_nearest(reader.psql(by_album), reader.ranking(condition="album = 3"))
    near = [row for row in reader.ranking() if row[0] <= 0.2]
    assert_nearest(reader.psql(by_distance), near, len(near))
    reader.assert_indexed(by_album)
    reader.assert_indexed(by_distance)


def test_paging(reader):
    third_page, cursor = RECIPES["Paging"]
    rows = [(float(distance), int(number)) for number, distance in reader.psql(third_page)]
    assert rows == reader.ranking()[20:30]
    reader.assert_indexed(third_page)
    assert_nearest(reader.psql(cursor), reader.ranking(), 20)


def test_live_table(reader):
    db = reader.db
    db.execute(
        "CREATE TABLE products (id bigint PRIMARY KEY, photo bytea);"
        "INSERT INTO products SELECT id * 1000 + i, data FROM images, generate_series(1, 6) i;"
        "INSERT INTO products VALUES (-1, ''), (0, NULL)"
    )
    first, then = RECIPES["Adding signatures to a big live table"]
    reader.psql(first)
    db.execute("INSERT INTO products SELECT 1, data FROM images LIMIT 1")
    assert db.execute("SELECT count(sig) FROM products").fetchone() == (1,)
    assert reader.psql(then) == [["-1", "image is empty"]]
    signed = db.execute("SELECT count(*) FROM products WHERE sig = try_extract_signature(photo)")
    assert signed.fetchone() == (6 * CAT + 1,)
    reader.assert_indexed("SELECT id FROM products ORDER BY emd(sig, :'query') LIMIT 1")


def test_the_trigger_survives_a_restore_of_data(db, reader):
    db.execute("CREATE TABLE products (id bigint PRIMARY KEY, photo bytea)")
    db.execute(RECIPES["Adding signatures to a big live table"][0])
    db.execute("INSERT INTO products VALUES (1, %s)", [(reader.folder / "cat.jpg").read_bytes()])
    rows = db.execute("TABLE products").fetchall()
    dump = subprocess.check_output(["pg_dump", "--data-only", db.info.dbname])
    db.execute("TRUNCATE products")
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", db.info.dbname], input=dump, check=True)
    assert db.execute("TABLE products").fetchall() == rows


def test_reranking(reader):
    if not reader.db.execute("SELECT FROM pg_available_extensions WHERE name = 'vector'").rowcount:
        pytest.skip("this server has no pgvector")
    reader.db.execute(
        "CREATE EXTENSION vector;"
        "CREATE TABLE embeddings AS SELECT id, ARRAY[id::int, 50]::vector embedding FROM images"
    )
    rows = reader.psql("\\set embedding [1,0]", *RECIPES["Reranking with pgvector"])
    assert [int(number) for (number,) in rows] == list(range(CAT, CAT - 10, -1))


def test_psycopg(reader):
    assert_nearest(reader.run(sys.executable, "-c", *RECIPES["psycopg"]), reader.ranking())


def test_node_postgres(reader):
    assert_nearest(reader.run("node", "-e", *RECIPES["node-postgres"]), reader.ranking())


def test_moving_from_imgsmlr(reader):
    reader.db.execute("CREATE TABLE image AS SELECT id, data FROM images")
    rows = reader.psql("\\set id 5", *examples_of("imgsmlr.md")["Moving over"])
    assert_nearest(rows, reader.ranking(5, "id <> 5"))
