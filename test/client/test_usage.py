"""Options, connections, roles and tables."""

import os
import re
import uuid

import psycopg
import pytest

from client import FAILED, NO_CONNECTION, ROOT, USAGE, Client, album, save


@pytest.fixture(scope="module")
def idle(module_db):
    return Client(module_db)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "give a command"),
        ("find", 'unknown command "find"'),
        ("load", "needs a folder"),
        ("load . --fast", "invalid option --fast"),
        ("load . -xw", "invalid option -x"),
        ("load . --store=yes", "invalid option --store=yes"),
        ("load . --table", "--table needs a value"),
        ("load . --table=", "--table needs a name"),
        ("load . --jobs 0", "--jobs must be"),
        ("load . --json", "--json is not an option of load"),
        ("search", "one image or --color"),
        ("search a b", "one image or --color"),
        ("search a --color ff0000", "one image or --color"),
        ("search a --limit 3x", "--limit must be"),
        ("search --color red", "--color takes"),
        ("search --color ff0000:0", "above 0"),
        ("search a --region 1,2,3", "X,Y,WIDTH,HEIGHT"),
        ("search a --region 1,2,0,4", "WIDTH of --region"),
        ("search --color ff0000 --region 1,2,3,4", "needs an image"),
        ("search a --copies --contains", "only one of"),
        ("search a --subject", "go with --color"),
        ("search --color ff0000 --at-least 0", "--at-least must be"),
        ("sign a --scheme photo,phash", "--scheme takes"),
        ("sign a --scheme=", "--scheme takes"),
        ("sign a --scheme pdq --scheme pdq", "pdq is asked for twice"),
        ("sign a --variants photo", "--variants takes"),
        ("sign a --json --copy", "only one of"),
        ("sign - -", "only one image"),
        ("duplicates .", "takes no folder"),
    ],
)
def test_wrong_usage(idle, tmp_path, arguments, complaint):
    output, errors = idle.run(*arguments.split(), status=USAGE, cwd=tmp_path)
    assert complaint in errors
    assert "--help" in errors
    assert not output


def test_help_and_manual_name_the_same_options(idle):
    text = idle.run("--help")[0]
    assert text == idle.run("-?")[0] == idle.run("load", "--help")[0]
    options = set(re.findall(r"--[a-z-]+", text))
    assert len(options) >= 18
    manual = (ROOT / "docs/rbir.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"--[a-z-]+", manual)) == options


def test_version_is_the_extensions(idle):
    (version,) = idle.db.execute(
        "SELECT extversion FROM pg_extension WHERE extname = 'rbir'"
    ).fetchone()
    assert idle.run("--version")[0] == f"rbir {version}\n"


def test_connection_options_override_the_environment(rbir, tmp_path):
    info = rbir.db.info
    rbir.environment |= {"PGHOST": str(tmp_path), "PGDATABASE": "absent", "PGUSER": "absent"}
    photo = save(tmp_path / "a.jpg", 1)
    assert "connection to server" in rbir.run("load", photo, status=NO_CONNECTION)[1]
    rbir.run("-h", info.host, f"-p{info.port}", "load", photo, "-U", info.user, "-d", info.dbname)
    assert str(photo) in rbir.run("search", photo, "-w", "--dbname", info.dsn)[0]


def test_password_is_asked_for_once(rbir, tmp_path):
    album(tmp_path, 4)
    typed = save(tmp_path / "typed", b"secret\n")
    with typed.open() as keyboard:
        errors = rbir.run("load", "-W", "-j3", tmp_path, stdin=keyboard, start_new_session=True)[1]
    assert errors.count("Password:") == 1


@pytest.fixture
def role(rbir):
    name = f"rbir_{uuid.uuid4().hex}"
    rbir.db.execute(f"CREATE ROLE {name} LOGIN")
    rbir.environment["PGUSER"] = name
    yield name
    rbir.db.execute(f"DROP OWNED BY {name}; DROP ROLE {name}")


def test_ordinary_role_with_the_extension_in_another_schema(rbir, role, tmp_path):
    rbir.db.execute(
        'CREATE SCHEMA "odd one"; ALTER EXTENSION rbir SET SCHEMA "odd one";'
        f'GRANT USAGE ON SCHEMA "odd one" TO {role}; CREATE SCHEMA AUTHORIZATION {role}'
    )
    photos = [*album(tmp_path, 3), save(tmp_path / "again.jpg", 0)]
    for _ in range(2):
        rbir.run("load", tmp_path)
    assert rbir.loaded(f"{role}.images") == photos
    indexes = rbir.db.execute("SELECT count(*) FROM pg_indexes WHERE indexdef ~ 'USING skgraph'")
    assert indexes.fetchone() == (4,)
    assert rbir.json("search", photos[1], "--html", tmp_path / "a.html")[0]["distance"] == 0
    assert len(rbir.json("search", "--color", "#ff0000")) == 4
    assert len(rbir.json("duplicates")) == 1


def test_one_connection_serves_all_jobs(rbir, role, tmp_path):
    rbir.db.execute(
        f"ALTER ROLE {role} CONNECTION LIMIT 1; GRANT CREATE ON SCHEMA public TO {role}"
    )
    photos = album(tmp_path, 10)
    assert rbir.run("load", "--jobs", "30", tmp_path)[1] == ""
    assert rbir.loaded() == photos


def test_reader_needs_only_select(rbir, role, tmp_path):
    photo = save(tmp_path / "a.jpg", 1)
    rbir.run("load", "-U", rbir.db.info.user, photo)
    assert "permission denied" in rbir.run("search", photo, status=FAILED)[1]
    rbir.db.execute(f"GRANT SELECT ON images TO {role}")
    rbir.db.execute(f"ALTER ROLE {role} SET default_transaction_read_only = on")
    assert len(rbir.json("search", photo)) == 1
    assert rbir.json("duplicates") == []


def test_extension_is_created_by_one_who_may(rbir, role, tmp_path):
    rbir.db.execute("DROP EXTENSION rbir")
    photo = save(tmp_path / "a.jpg", 1)
    assert "CREATE EXTENSION rbir" in rbir.run("load", photo, status=FAILED)[1]
    rbir.run("load", "-U", rbir.db.info.user, photo)
    assert rbir.loaded() == [photo]


def test_missing_table_and_table_of_another_shape(rbir, tmp_path):
    photo = save(tmp_path / "a.jpg", 1)
    assert "rbir load" in rbir.run("search", photo, status=FAILED)[1]
    rbir.db.execute("CREATE TABLE images (id bigserial PRIMARY KEY, data bytea, sig bitsignature)")
    for arguments in (["load", photo], ["search", photo], ["duplicates"]):
        assert "--table" in rbir.run(*arguments, status=FAILED)[1]
    assert rbir.db.execute("SELECT count(*) FROM images").fetchone() == (0,)


@pytest.mark.parametrize(
    ("name", "in_sql"),
    [
        ("Photos", "photos"),
        ('"Photos"', '"Photos"'),
        ("other.select", 'other."select"'),
        ("my photos", '"my photos"'),
        ("a\"; DROP TABLE b; -- 'é %s {table}", '"a""; DROP TABLE b; -- \'é %s {table}"'),
        ("n" * 70, "n" * 63),
    ],
)
def test_table_names(rbir, tmp_path, name, in_sql):
    rbir.db.execute("CREATE SCHEMA other")
    photos = [save(tmp_path / "a.jpg", 1), save(tmp_path / "b.jpg", 1)]
    for _ in range(2):
        rbir.run("load", "--table", name, tmp_path)
    assert rbir.loaded(in_sql) == photos
    assert len(rbir.json("search", "--table", name, photos[0])) == 2
    assert len(rbir.json("duplicates", "--table", name)) == 1


def test_database_that_is_not_utf8(db, tmp_path):
    name = f"{db.info.dbname}_latin1"
    db.execute(f"CREATE DATABASE {name} ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    try:
        with psycopg.connect(dbname=name, autocommit=True) as latin1:
            rbir = Client(latin1)
            photo = save(tmp_path / "写真 é.jpg", 1)
            rbir.run("load", tmp_path)
            assert rbir.run("load", tmp_path)[0].startswith("0 added, 0 updated, 1 unchanged")
            assert rbir.json("search", photo)[0]["path"] == str(photo)
    finally:
        db.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_full_disk_is_a_failure(rbir, tmp_path):
    photo = save(tmp_path / "a.jpg", 1)
    rbir.run("load", photo)
    with open("/dev/full", "w") as full:
        assert "No space" in rbir.run("search", photo, stdout=full, status=FAILED)[1]
    assert "No space" in rbir.run("search", photo, "--html", "/dev/full", status=FAILED)[1]


def test_progress_bar_shows_only_on_a_terminal(rbir, tmp_path):
    album(tmp_path, 3)
    assert rbir.run("load", tmp_path, "--table", "piped")[1] == ""
    screen, terminal = os.openpty()
    rbir.run("load", tmp_path, stderr=terminal)
    shown = os.read(screen, 10000)
    assert b"loading [####################] 3/3" in shown
    assert shown.endswith(b"\r\x1b[K")
