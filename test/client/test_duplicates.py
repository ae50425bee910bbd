"""rbir duplicates: people delete by it."""

import shutil
from pathlib import Path

from PIL import Image, ImageEnhance, ImageOps

import pictures
from client import album, save


def groups_of(rbir, *options):
    return [
        [Path(member["path"]) for member in group] for group in rbir.json("duplicates", *options)
    ]


def correlation(db, first, second):
    return db.execute(
        "SELECT image_correlation(a.thumbnail, b.thumbnail) FROM images a, images b"
        " WHERE a.path = %s AND b.path = %s",
        [str(first), str(second)],
    ).fetchone()[0]


def test_edited_copies_among_strangers(rbir, tmp_path):
    album(tmp_path / "strangers", 30)
    expected = []
    for seed in (101, 102):
        picture = pictures.photo(seed)
        small = picture.resize((300, 200))
        versions = [
            picture,
            pictures.webp(small, 30),
            small.resize((150, 100)),
            small.resize((200, 200)),
            small.convert("L"),
            small.transpose(Image.Transpose.ROTATE_90),
            ImageOps.mirror(small),
            ImageOps.crop(small, (30, 20)),
            ImageEnhance.Brightness(small).enhance(1.2),
        ]
        expected.append([save(tmp_path / f"{seed}-{i}", one) for i, one in enumerate(versions)])
    files = sorted(tmp_path.rglob("*"))
    rbir.run("load", tmp_path)

    groups = groups_of(rbir)
    assert [sorted(group) for group in groups] == expected
    assert [group[0] for group in groups] == [group[0] for group in expected]
    assert groups == groups_of(rbir, "--jobs", "1") == groups_of(rbir, "--jobs", "5")
    text = "\n".join("".join(f"{path}\n" for path in group) for group in groups)
    assert rbir.run("duplicates") == (text, "")
    assert sorted(tmp_path.rglob("*")) == files


def test_no_copies(rbir, tmp_path):
    for count in (0, 5):
        album(tmp_path, count)
        rbir.run("load", tmp_path)
        assert rbir.run("duplicates", "--html", tmp_path / "page.html") == ("", "")
        assert groups_of(rbir) == []


def test_a_chain_of_likenesses_is_not_one_group(rbir, tmp_path):
    start, end = pictures.photo(1), pictures.photo(2)
    fade = [save(tmp_path / f"{i:02}", Image.blend(start, end, i / 20)) for i in range(21)]
    rbir.run("load", tmp_path)
    assert min(correlation(rbir.db, a, b) for a, b in zip(fade, fade[1:], strict=False)) > 0.9
    groups = rbir.json("duplicates")
    assert len(groups) > 1
    for first, *others in groups:
        assert not {str(fade[0]), str(fade[-1])} <= {member["path"] for member in (first, *others)}
        for other in others:
            assert (
                other["correlation"] == correlation(rbir.db, first["path"], other["path"]) >= 0.85
            )


def test_flat_colors_stay_apart(rbir, tmp_path):
    levels = (0, 85, 170, 255)
    for color in ((red, green, blue) for red in levels for green in levels for blue in levels):
        save(tmp_path / str(color), pictures.png(pictures.flat(color)))
    larger = save(tmp_path / "larger", pictures.flat((255, 0, 170), (300, 300)))
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == [[larger, tmp_path / "(255, 0, 170)"]]


def test_large_groups_are_whole_and_cost_comparisons_in_step_with_their_size(rbir, tmp_path):
    first, second = pictures.photo(1, (192, 128)), pictures.photo(2, (192, 128))
    backed_up = [pictures.jpeg(first), pictures.jpeg(ImageOps.mirror(first))]
    equal = [save(tmp_path / f"a{i:03}", backed_up[i % 2]) for i in range(300)]
    resaved = [save(tmp_path / f"b{i:03}", pictures.jpeg(second, 30 + i)) for i in range(60)]
    rbir.run("load", tmp_path)
    rbir.db.execute(
        "CREATE SEQUENCE calls; ALTER FUNCTION image_correlation RENAME TO uncounted;"
        "CREATE FUNCTION image_correlation(a bytea, b bytea) RETURNS float8"
        " RETURN uncounted(a, b) + 0 * nextval('calls')"
    )
    assert [sorted(group) for group in groups_of(rbir)] == [equal, resaved]
    assert 60 <= rbir.db.execute("SELECT last_value FROM calls").fetchone()[0] <= 4 * 60


def test_the_only_file_left_is_not_called_a_copy(rbir, tmp_path):
    moved, edited, linked = album(tmp_path / "old", 3)
    for file in (edited, linked):
        shutil.copy(file, tmp_path)
    rbir.run("load", tmp_path)
    moved.rename(tmp_path / moved.name)
    rbir.run("load", tmp_path)
    save(edited, 9)
    linked.unlink()
    linked.symlink_to(tmp_path / linked.name)
    output, errors = rbir.run("duplicates")
    assert output == ""
    assert "left out 2" in errors


def test_missing_index_is_pointed_out_and_rebuilt(rbir, tmp_path):
    rbir.run("load", tmp_path)
    rbir.db.execute("DROP INDEX images_copy_sig_idx")
    assert "rbir load" in rbir.run("duplicates")[1]
    rbir.run("load", tmp_path)
    assert rbir.run("duplicates") == ("", "")


def test_files_of_another_machine(rbir, tmp_path):
    copies = [save(tmp_path / "there" / name, 1) for name in "ab"]
    rbir.run("load", tmp_path)
    shutil.rmtree(tmp_path / "there")
    assert groups_of(rbir) == [copies]
