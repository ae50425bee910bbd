"""bitsignature(SCHEME) refuses other schemes, however they are written."""

import psycopg
import pytest

import pictures
import signatures

MISFIT = r'scheme "photo" does not fit type bitsignature\(copy\)'
IMAGE = pictures.png(pictures.photo(0, (64, 64)))


@pytest.fixture(scope="module")
def sigs(module_db):
    module_db.execute("CREATE DOMAIN copy_signature AS bitsignature(copy)")
    return {scheme: signatures.generate(module_db, scheme, 1)[0] for scheme in signatures.SCHEMES}


def type_of(db, table, column):
    return db.execute(
        "SELECT format_type(atttypid, atttypmod) FROM pg_attribute"
        " WHERE attrelid = %s::regclass AND attname = %s",
        [table, column],
    ).fetchone()[0]


def by_literal(db, value):
    db.execute(f"INSERT INTO t VALUES ('{value}')")


def by_parameter(db, value):
    db.execute("INSERT INTO t VALUES (%s)", [value])


def by_update(db, value):
    db.execute("INSERT INTO t VALUES (NULL)")
    db.execute(f"UPDATE t SET sig = '{value}' WHERE sig IS NULL")


def by_text_copy(db, value):
    with db.cursor().copy("COPY t FROM STDIN") as copy:
        copy.write(value + "\n")


def by_binary_copy(db, value):
    plain_type = "bitsignature[]" if value.startswith("{") else "bitsignature"
    with db.cursor().copy(
        f"COPY (SELECT '{value}'::{plain_type}) TO STDOUT (FORMAT binary)"
    ) as out:
        data = b"".join(bytes(part) for part in out)
    with db.cursor().copy("COPY t FROM STDIN (FORMAT binary)") as copy:
        copy.write(data)


@pytest.mark.parametrize("column", ["bitsignature(copy)", "bitsignature(copy)[]", "copy_signature"])
@pytest.mark.parametrize(
    "write", [by_literal, by_parameter, by_update, by_text_copy, by_binary_copy]
)
def test_every_way_of_writing(module_db, sigs, column, write):
    form = "{%s}" if column.endswith("[]") else "%s"
    module_db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (sig {column})")
    write(module_db, form % sigs["copy"])
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=MISFIT):
        write(module_db, form % sigs["photo"])
    stored = module_db.execute("SELECT sig::text FROM t WHERE sig IS NOT NULL").fetchall()
    assert stored == [(form % sigs["copy"],)]


def test_each_scheme_takes_only_its_own(module_db, sigs):
    for wanted in signatures.SCHEMES:
        for scheme, sig in sigs.items():
            cast = f"SELECT '{sig}'::bitsignature({wanted})"
            if scheme == wanted:
                assert module_db.execute(cast).fetchone() == (sig,)
            else:
                with pytest.raises(psycopg.errors.InvalidParameterValue, match="does not fit"):
                    module_db.execute(cast)


@pytest.mark.parametrize("modifier", ["pdf", "3", "''", "copy, photo"])
def test_a_wrong_modifier(module_db, modifier):
    with pytest.raises(psycopg.errors.InvalidParameterValue) as error:
        module_db.execute(f"SELECT NULL::bitsignature({modifier})")
    assert '"photo", "copy"' in error.value.diag.message_hint


def test_the_input_function_called_by_name(module_db, sigs):
    query = f"SELECT bitsignature_in('{sigs['copy']}')"
    assert module_db.execute(query).fetchone() == (sigs["copy"],)


def test_putting_it_on_existing_columns(db):
    db.execute(
        """CREATE TABLE t (data bytea, plain bitsignature,
               made bitsignature GENERATED ALWAYS AS (extract_signature(data, 'copy')) STORED);
           CREATE INDEX ON t USING skgraph (made);
           CREATE INDEX ON t USING skgraph (color_signature(plain))"""
    )
    db.execute("INSERT INTO t VALUES (%s, extract_signature(%s))", [IMAGE, IMAGE])
    before = db.execute("TABLE t").fetchall()
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=MISFIT):
        db.execute("ALTER TABLE t ALTER plain TYPE bitsignature(copy)")

    db.execute(
        "ALTER TABLE t ALTER plain TYPE bitsignature(photo), ALTER made TYPE bitsignature('copy')"
    )
    assert type_of(db, "t", "plain") == "bitsignature(photo)"
    assert type_of(db, "t", "made") == "bitsignature(copy)"
    db.execute("INSERT INTO t SELECT data, plain FROM t")
    assert db.execute("TABLE t").fetchall() == 2 * before
    assert db.execute("SELECT skgraph_verify('t_made_idx')").fetchone() == (True,)
