"""CREATE EXTENSION in a database that already uses the extension's names."""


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
