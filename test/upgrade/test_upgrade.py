"""What the released rbir stored keeps working, before and after ALTER EXTENSION rbir UPDATE."""

import json
import re
from types import SimpleNamespace

import pytest

import pictures
from installation import RELEASE, ROOT, Installation, has_history, release_tree
from plans import by_index

SCHEMES = ("photo", "copy", "color", "paper")
TABLES = {f"{how}_{scheme}": scheme for how in ("built", "grown") for scheme in SCHEMES}
TABLES["algorithm_1"] = "paper"
PHOTOS = 12

pytestmark = pytest.mark.skipif(not has_history(), reason="the release is not in git's history")


def version_of(db):
    return db.execute("SELECT extversion FROM pg_extension WHERE extname = 'rbir'").fetchone()[0]


def verified_indexes(db):
    """Each with its file, which a rebuild would change."""
    return db.execute(
        """SELECT pg_get_indexdef(c.oid), relfilenode, skgraph_verify(c.oid)
           FROM pg_class c JOIN pg_am am ON am.oid = relam WHERE amname = 'skgraph' ORDER BY 1"""
    ).fetchall()


def answers(db):
    found = {
        "indexes": verified_indexes(db),
        "pictures": db.execute("TABLE pictures ORDER BY id").fetchall(),
        "view": by_index(db, "TABLE neighbors ORDER BY 1, 2"),
        "colors": by_index(
            db,
            "SELECT color_signature(sig) <-> color_signature('#c0392b') FROM pictures ORDER BY 1",
        ),
    }
    for table, scheme in TABLES.items():
        query = f"sample('{scheme}', 1000)"
        nearest = f"SELECT sig <-> {query} FROM {table} ORDER BY 1 LIMIT 40"
        found[table] = by_index(db, nearest)
        (radius,) = found[table][-1]
        within = f"SELECT id FROM {table} WHERE emd_within(sig, {query}, {radius!r}) ORDER BY id"
        found[table, "within"] = by_index(db, within)
        found[table, "graph"] = by_index(db, nearest, skgraph__search="graph")
        found[table, "clusters"] = db.execute(
            f"SELECT * FROM skgraph_clusters('{table}_sig_idx')"
        ).fetchall()
    return found


def client_rows(server):
    with server.connect("client") as db:
        return db.execute(
            "SELECT id, path, caption, sig, copy_sig FROM images ORDER BY id"
        ).fetchall()


def paths_by_color(server):
    output = server.run("rbir", "search", "-d", "client", "--color", "#c0392b", "--json")
    return re.findall(r'"path": ("[^"]*")', json.dumps(json.loads(output)))


def use_release(server, folder):
    for name in "library", "client", "bare":
        server.create_database(name)
    files = [pictures.jpeg(pictures.photo(seed, (192, 128))) for seed in range(PHOTOS)]
    with server.connect("library") as db:
        assert version_of(db) == RELEASE
        db.execute((ROOT / "test/tap/lib/helpers.sql").read_text())
        db.execute((ROOT / "test/upgrade/stored.sql").read_text())
        db.cursor().executemany("INSERT INTO pictures VALUES (%s, %s)", list(enumerate(files)))
        db.execute("VACUUM ANALYZE")
        released = answers(db)

    for number, data in enumerate(files):
        (folder / f"{number:02}.jpg").write_bytes(data)
    server.run("rbir", "load", "-d", "client", folder)
    with server.connect("client") as db:
        db.execute("ALTER TABLE images ADD caption text; UPDATE images SET caption = 'no. ' || id")
        db.execute("CREATE VIEW captions AS SELECT caption, sig, copy_sig FROM images")
    return SimpleNamespace(answers=released, rows=client_rows(server), paths=paths_by_color(server))


@pytest.fixture(scope="module")
def upgrade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    server = Installation()
    try:
        server.start(release_tree())
        released = use_release(server, folder)
        old_session = server.connect("library")
        old_session.execute("LOAD 'rbir'")
        server.install(ROOT)
        with server.connect("library") as db:
            before_update = answers(db)
        # The client updates its own database.
        for name in "library", "bare":
            with server.connect(name) as db:
                db.execute("ALTER EXTENSION rbir UPDATE")
                assert version_of(db) != RELEASE
        with server.connect("library") as db:
            after_update = answers(db)
        yield SimpleNamespace(
            server=server,
            folder=folder,
            old_session=old_session,
            released=released,
            before_update=before_update,
            after_update=after_update,
        )
    finally:
        server.remove()


@pytest.fixture
def library(upgrade):
    with upgrade.server.connect("library") as db:
        yield db


def test_the_new_library_serves_the_old_catalog(upgrade):
    assert upgrade.before_update == upgrade.released.answers


def test_a_session_with_the_old_library_outlives_the_update(upgrade):
    with upgrade.old_session as db:
        assert answers(db) == upgrade.released.answers


def test_the_same_answers_from_the_same_files(upgrade):
    assert all(upgrade.released.answers.values())
    assert upgrade.after_update == upgrade.released.answers


def test_signatures_are_computed_as_before(library):
    same = library.execute(
        """SELECT count(*) FROM pictures
           WHERE (sig, copy_sig, color_sig, paper_sig) = (
               extract_signature(data), extract_signature(data, 'copy'),
               extract_signature(data, 'color'), extract_signature(data, 'paper'))"""
    )
    assert same.fetchone() == (PHOTOS,)


@pytest.mark.parametrize("table", TABLES)
def test_old_indexes_take_writes(library, table):
    scheme = TABLES[table]
    library.execute(f"DELETE FROM {table} WHERE id <= 300")
    library.execute(f"VACUUM {table}")
    library.execute(
        f"INSERT INTO {table} SELECT id, sample('{scheme}', id) FROM generate_series(601, 1200) id"
    )
    checked = library.execute(
        f"SELECT skgraph_verify('{table}_sig_idx'),"
        f" compare_all_scans('{table}', sample('{scheme}', 1))"
    )
    assert checked.fetchone() == (True, 800 if table.startswith("grown") else 900)


@pytest.mark.parametrize("table", ["built_photo", "built_copy"])
def test_old_indexes_merge_and_refill(library, table):
    scheme = TABLES[table]
    used = f"SELECT count(*) FROM skgraph_clusters('{table}_sig_idx') WHERE members > 0"
    compare = f"""SELECT skgraph_verify('{table}_sig_idx'),
                         compare_all_scans('{table}', sample('{scheme}', 1))"""
    fill = (
        f"INSERT INTO {table} SELECT id, sample('{scheme}', id) FROM generate_series(2001, 3000) id"
    )
    library.execute(f"DELETE FROM {table}; {fill}; DELETE FROM {table} WHERE id % 10 > 0")
    library.execute(f"VACUUM {table}")
    assert library.execute(used).fetchone()[0] <= 2
    assert library.execute(compare).fetchone() == (True, 100)
    library.execute(fill)
    assert library.execute(compare).fetchone() == (True, 1100)


def test_generated_columns_take_writes_and_the_type_modifier(library):
    with library.transaction(force_rollback=True):
        library.execute("ALTER TABLE pictures ALTER copy_sig TYPE bitsignature(copy)")
        library.execute("INSERT INTO pictures SELECT id + 100, data FROM pictures")
        twins = library.execute("SELECT count(*) FROM neighbors WHERE second = first + 100")
        assert twins.fetchone() == (PHOTOS,)
        assert all(is_sound for _, _, is_sound in verified_indexes(library))


def test_the_clients_table(upgrade):
    server, released = upgrade.server, upgrade.released
    assert len(released.rows) == PHOTOS
    assert paths_by_color(server) == released.paths != []
    assert "00.jpg" in server.run(
        "rbir", "search", "--copies", upgrade.folder / "00.jpg", "-d", "client"
    )

    added = upgrade.folder / "spare.jpg"
    added.write_bytes((upgrade.folder / "00.jpg").read_bytes())
    server.run("rbir", "load", "-d", "client", upgrade.folder)
    *kept, (_, path, caption, _, _) = client_rows(server)
    assert (kept, path, caption) == (released.rows, str(added), None)
    for command in ["duplicates"], ["search", "--copies", added]:
        found = re.findall(r"\w+\.jpg", server.run("rbir", *command, "-d", "client"))
        assert "00.jpg" in found
        assert set(found) <= {"00.jpg", "spare.jpg"}
    with server.connect("client") as db:
        assert version_of(db) != RELEASE
        assert len(verified_indexes(db)) >= 3
        assert db.execute("SELECT count(regions) FROM images").fetchone() == (PHOTOS + 1,)


def catalog_of(server, database):
    """In this mode pg_dump spells out each object of an extension, with comments and rights."""
    dump = server.run("pg_dump", "--binary-upgrade", "--schema-only", database)
    varying = re.compile(r"^--|^\\(un)?restrict|binary_upgrade_set_next|relfrozenxid")
    return [line for line in dump.splitlines() if not varying.search(line)]


def test_an_updated_catalog_equals_a_fresh_one(upgrade):
    upgrade.server.create_database("fresh")
    fresh = catalog_of(upgrade.server, "fresh")
    assert any(line.startswith("CREATE ACCESS METHOD skgraph") for line in fresh)
    assert catalog_of(upgrade.server, "bare") == fresh
