"""Setting the extension up: in a database that uses its names, and for an ordinary role."""

import re
from pathlib import Path

import psycopg

ADMINISTRATION = Path(__file__).resolve().parents[2] / "docs/administration.md"


def test_other_functions_of_the_same_names(db):
    names = db.execute(
        """SELECT DISTINCT proname FROM pg_proc p JOIN pg_depend ON objid = p.oid
           WHERE classid = 'pg_proc'::regclass AND deptype = 'e'
             AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'rbir')"""
    ).fetchall()
    assert ("emd",) in names
    db.execute("DROP EXTENSION rbir")
    for (name,) in names:
        db.execute(f"CREATE FUNCTION {name}(point, point, point, point) RETURNS integer RETURN 1")

    db.execute("CREATE EXTENSION rbir")
    distance = db.execute("SELECT emd(color_signature('#123456'), color_signature('#123456'))")
    assert distance.fetchone() == (0,)
    commented = db.execute(
        "SELECT proname FROM pg_proc WHERE oidvectortypes(proargtypes) LIKE 'point, point, point%'"
        " AND obj_description(oid, 'pg_proc') IS NOT NULL"
    )
    assert commented.fetchall() == []


def test_an_ordinary_role_saves_settings_as_the_manual_says(db):
    example = re.search(r"## Saving settings\s+```sql\n(.*?)```", ADMINISTRATION.read_text(), re.S)
    role = db.info.dbname
    db.execute(f"CREATE ROLE {role} LOGIN")
    try:
        with psycopg.connect(dbname=db.info.dbname, user=role) as session:
            session.execute(example[1])
        with psycopg.connect(dbname=db.info.dbname, user=role) as session:
            assert session.execute("SHOW skgraph.search").fetchone() == ("graph",)
    finally:
        db.execute(f"DROP ROLE {role}")
