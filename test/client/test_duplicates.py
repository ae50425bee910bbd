"""rbir duplicates: people delete by it. test_same_picture.py has the comparison itself."""

import io
import os
import pty
import shutil
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

import pictures
import raw_files
from client import FAILED, UNREADABLE, USAGE, album, converted, save
from pictures import jpeg, png, webp
from spares import saving
from spares.subjects import grainy, written

PHOTO = pictures.photo(1)
YEAR = 365 * 24 * 3600


def groups_of(rbir, *options):
    groups = rbir.json("duplicates", *options)
    return [[Path(member["path"]) for member in group] for group in groups]


def dated(path, content, year):
    os.utime(save(path, content), ((year - 1970) * YEAR,) * 2)
    return path


def payment(amount, size=(240, 320)):
    screen = written(Image.new("RGB", size, "white"), (10, 10), "Payment sent", 24, (0, 120, 0))
    return written(screen, (60, 150), f"{amount:.2f}", 22, (0, 0, 0))


def of_bits(picture, bits):
    top = 2**bits - 1
    return picture.point([round(round(level * top / 255) * 255 / top) for level in range(256)] * 3)


def assert_each_source_is_kept(rbir, folder, pairs):
    """The copy is older, and has the plainer name."""
    expected = [
        [dated(folder / f"{n:02} source", source, 2020), dated(folder / f"{n:02}", copy, 2010)]
        for n, (source, copy) in enumerate(pairs)
    ]
    rbir.run("load", folder)
    assert sorted(groups_of(rbir)) == expected


def test_kinds_in_text_and_json(rbir, tmp_path):
    album(tmp_path / "strangers", 20)
    photo = pictures.photo(101)
    keep, identical = (save(tmp_path / name, photo) for name in ("a.jpg", "a (1).jpg"))
    same = save(tmp_path / "chat.jpg", jpeg(photo.reduce(2), 60))
    crop, crop_again = (
        save(tmp_path / name, photo.crop((60, 40, 360, 240))) for name in ("crop.jpg", "crop2.jpg")
    )
    gray = save(tmp_path / "gray.jpg", photo.convert("L").resize((360, 240)))
    for file in tmp_path.glob("*.jpg"):
        os.utime(file, (YEAR, YEAR))
    files = sorted(tmp_path.rglob("*"))
    rbir.run("load", tmp_path)

    assert groups_of(rbir, "--identical") == [[keep, identical], [crop, crop_again]]
    assert rbir.run("duplicates") == (f"{keep}\n{identical}\n{same}\n\n{crop}\n{crop_again}\n", "")
    lines = rbir.run("duplicates", "--edited")[0].splitlines()
    assert lines[:3] == [f"keep\t{keep}", f"identical\t{identical}", f"same\t{same}"]
    assert sorted(lines[3:]) == [f"edited\t{file}" for file in (crop, crop_again, gray)]

    (group,) = rbir.json("duplicates", "--edited")
    assert [f"{member['kind']}\t{member['path']}" for member in group] == lines
    path_of = {member["id"]: Path(member["path"]) for member in group}
    spares = {path_of[one["id"]]: path_of[one["spare_of"]] for one in group if "spare_of" in one}
    assert spares == {identical: keep, same: keep, crop_again: crop}
    assert [member["correlation"] for member in group[:3]] == [1, 1, pytest.approx(1, abs=0.05)]
    assert rbir.run("duplicates", "--edited", "--spares")[0].split("\n") == [*map(str, spares), ""]
    assert sorted(tmp_path.rglob("*")) == files

    reader, terminal = pty.openpty()
    rbir.run("duplicates", "--identical", stdout=terminal)
    assert os.read(reader, 999).startswith(f"keep\t{keep}\r\nidentical\t".encode())


def test_no_copies(rbir, tmp_path):
    for count in (0, 5):
        album(tmp_path, count)
        rbir.run("load", tmp_path)
        assert rbir.run("duplicates", "--html", tmp_path / "page.html") == ("", "")
        assert groups_of(rbir) == groups_of(rbir, "--edited") == []


def test_the_file_with_most_real_detail_is_kept(rbir, tmp_path):
    """The others are older, have plainer names, and mostly more bytes."""
    copies = [
        lambda photo: jpeg(photo.resize((768, 512)), 95),
        lambda photo: png(photo.resize((576, 384), Image.Resampling.NEAREST)),
        lambda photo: jpeg(photo.reduce(2).resize((576, 384)), 95),
        lambda photo: png(photo.reduce(2)),
        png,
        lambda photo: png(pictures.decode(jpeg(photo, 50))),
        lambda photo: jpeg(photo, 70),
        lambda photo: webp(photo, 70),
        lambda photo: jpeg(photo, 100),
    ]
    expected = []
    for number, copy in enumerate(copies):
        original = jpeg(grainy(pictures.photo(number), Random(number), 4), 90)
        expected.append(
            [
                dated(tmp_path / f"{number} original", original, 2020),
                dated(tmp_path / f"{number}", copy(pictures.decode(original)), 2010),
            ]
        )
    rbir.run("load", tmp_path)
    assert groups_of(rbir, "--prefer", tmp_path) == expected


def test_a_drawing_is_kept_before_copies_that_lost_next_to_nothing(rbir, tmp_path):
    screen = jpeg(payment(12.5), 90)
    drawing = Image.new("RGB", (300, 200), "white")
    for color in range(200):
        left, top = 20 + color % 20 * 13, 30 + color // 20 * 13
        drawing.paste((color, color * 7 % 256, 99), (left, top, left + 13, top + 13))
    pairs = [
        (screen, pictures.gif(pictures.decode(screen).quantize())),
        (png(drawing), webp(drawing, 90)),
    ]
    assert_each_source_is_kept(rbir, tmp_path, pairs)


def test_contours_and_dithering_are_no_detail(rbir, tmp_path):
    def dithered(photo):
        pattern = np.tile([[-3, 1], [3, -1]], (photo.height // 2, photo.width // 2))
        levels = (np.asarray(photo) + pattern[..., None]).clip(0, 255)
        return png(of_bits(Image.fromarray(levels.astype(np.uint8)), 5))

    def gray(number):
        return pictures.photo(number).convert("L").convert("RGB")

    reductions = [
        (pictures.photo, lambda photo: pictures.encode(of_bits(photo, 5), "BMP")),
        (pictures.photo, lambda photo: pictures.encode(of_bits(photo, 6), "TIFF")),
        (pictures.photo, lambda photo: png(of_bits(photo, 7))),
        (pictures.photo, lambda photo: png(of_bits(photo.resize((345, 230)), 6))),
        (pictures.photo, lambda photo: png(of_bits(photo.resize((576, 384)), 6))),
        (gray, lambda photo: png(photo.quantize(64, Image.Quantize.MAXCOVERAGE))),
        (pictures.photo, dithered),
    ]
    pairs = []
    for scene, reduced in reductions:
        for encoder in (png, jpeg):
            source = encoder(scene(len(pairs)))
            pairs.append((source, reduced(pictures.decode(source).convert("RGB"))))
    scan = grainy(payment(7).point(lambda level: level * 243 // 255), Random(1), 1)
    pairs.append((png(scan), png(of_bits(scan, 6))))
    pairs.append(tuple(png(of_bits(pictures.photo(30), bits)) for bits in (6, 5)))
    assert_each_source_is_kept(rbir, tmp_path, pairs)


def test_a_webp_is_kept_before_its_exports(rbir, tmp_path):
    """Its steps are unknown, like those of a phone's HEIC."""

    def on_white(number):
        sheet = Image.new("RGB", (400, 300), "white")
        sheet.paste(pictures.photo(number).resize((100, 100)), (40 * number, 90))
        return sheet

    exports = [
        (pictures.photo, lambda photo: jpeg(photo, 95)),
        (pictures.photo, lambda photo: jpeg(photo, 100)),
        (pictures.photo, lambda photo: jpeg(pictures.decode(jpeg(photo, 60)), 95)),
        (on_white, lambda photo: png(photo.quantize())),
    ]
    pairs = []
    for scene, export in exports:
        source = webp(grainy(scene(len(pairs)), Random(1), 3 * (scene is not on_white)), 90)
        pairs.append((source, export(pictures.decode(source).convert("RGB"))))
    assert_each_source_is_kept(rbir, tmp_path, pairs)


def test_a_captioned_jpeg_is_kept_before_a_copy_with_the_first_steps(rbir, tmp_path):
    pairs = []
    for encoder in (png, lambda photo: jpeg(photo, 97)):
        photo = pictures.decode(jpeg(grainy(pictures.photo(len(pairs)), Random(0), 6), 75))
        source = encoder(written(photo, (20, 20), "May", 12, (255, 255, 255)))
        pairs.append((source, jpeg(pictures.decode(source), 75)))
    assert_each_source_is_kept(rbir, tmp_path, pairs)


def test_a_coarse_jpeg_is_kept_before_its_webp(rbir, tmp_path):
    sources = [jpeg(grainy(pictures.photo(n), Random(n), 14), 40) for n in range(3)]
    pairs = [(one, webp(pictures.decode(one), 85)) for one in sources]
    assert_each_source_is_kept(rbir, tmp_path, pairs)


def test_a_codecs_noise_is_no_detail(rbir, tmp_path):
    """Nothing proves which came first, so the age decides."""
    cases = [
        (lambda photo: jpeg(photo, 92), lambda photo: png(pictures.decode(webp(photo, 85)))),
        (lambda photo: webp(photo, 85), lambda photo: webp(photo, 80)),
    ]
    expected = []
    for number, (encoder, copier) in enumerate(cases * 2):
        source = encoder(grainy(pictures.photo(number), Random(number), 3))
        copy = copier(pictures.decode(source))
        expected.append(
            [
                dated(tmp_path / f"{number} source", source, 2010),
                dated(tmp_path / f"{number}", copy, 2020),
            ]
        )
    rbir.run("load", tmp_path)
    assert sorted(groups_of(rbir)) == expected


def test_a_soft_photo_is_kept_before_a_slightly_smaller_copy(rbir, tmp_path):
    sources = [jpeg(pictures.photo(n).filter(ImageFilter.GaussianBlur(1)), 90) for n in range(2)]
    pairs = [(one, png(pictures.decode(one).resize((345, 230)))) for one in sources]
    assert_each_source_is_kept(rbir, tmp_path, pairs)


def test_print_is_kept_before_its_finest_jpegs(rbir, tmp_path):
    screens = [
        written(Image.new("RGB", (200 + 40 * n, 120), "white"), (9, 9), "Paid 12.50", 24, (0, 0, 0))
        for n in range(3)
    ]
    pairs = [(png(one), jpeg(one, q)) for one, q in zip(screens, (95, 97, 98), strict=True)]
    assert_each_source_is_kept(rbir, tmp_path, pairs)


def test_a_picture_of_few_colors_is_kept_before_its_own_copies(rbir, tmp_path):
    copies = [
        lambda picture: jpeg(picture, 75),
        lambda picture: jpeg(picture, 95),
        lambda picture: png(picture.resize((picture.width * 3 // 2, picture.height * 3 // 2))),
    ]
    pairs = [(of_bits(pictures.photo(number), 5), copy) for number, copy in enumerate(copies)]
    pairs.append((payment(3), lambda screen: png(pictures.decode(webp(screen, 85)))))
    pairs.append((payment(8, (320, 240)), lambda screen: jpeg(screen, 100)))
    assert_each_source_is_kept(rbir, tmp_path, [(png(one), copy(one)) for one, copy in pairs])


def test_the_source_is_kept_among_many_older_copies(rbir, tmp_path):
    photo = grainy(PHOTO, Random(2), 4)
    copies = [way(photo, Random(seed)) for seed in range(2) for way in saving.COPIES]
    copies += [webp(photo, quality) for quality in (70, 71, 72, 73)]
    spares = {dated(tmp_path / str(n), copy, 2000 + n) for n, copy in enumerate(copies)}
    source = dated(tmp_path / "source", png(photo), 2024)
    rbir.run("load", tmp_path)
    [[first, *others]] = groups_of(rbir)
    assert (first, set(others)) == (source, spares)


def test_then_exif_the_preferred_folder_the_older_and_the_plainer_name(rbir, tmp_path):
    exif = Image.Exif()
    exif[0x0132] = "2019:05:12 10:00:00"
    order = [
        dated(tmp_path / "x/with exif.jpg", jpeg(PHOTO, exif=exif.tobytes()), 2024),
        dated(tmp_path / "best/preferred.jpg", PHOTO, 2023),
        dated(tmp_path / "good/preferred.jpg", PHOTO, 2022),
        dated(tmp_path / "x/the oldest.jpg", PHOTO, 2015),
        dated(tmp_path / "x/holiday.jpg", PHOTO, 2020),
        dated(tmp_path / "x/holiday-2.jpg", PHOTO, 2020),
        dated(tmp_path / "x/a (1).jpg", PHOTO, 2020),
        dated(tmp_path / "x/a copy 2.jpg", PHOTO, 2020),
    ]
    rbir.run("load", tmp_path)
    while len(order) > 1:
        (group,) = groups_of(rbir, "--prefer", tmp_path / "best", "--prefer", tmp_path / "good")
        assert (group[0], sorted(group)) == (order[0], sorted(order))
        order.pop(0).unlink()


def test_nothing_is_kept_in_a_recycle_bin(rbir, tmp_path):
    """Only version 0.1.0 loaded such rows."""
    kept = [dated(tmp_path / "z/0.jpg", 0, 2020), save(tmp_path / "z/1.jpg", PHOTO.reduce(2))]
    for name, content in (("0.jpg", 0), ("1.jpg", PHOTO), ("2.jpg", 2), ("3.jpg", 2)):
        dated(tmp_path / "bin" / name, content, 2010)
    rbir.run("load", tmp_path)
    trash = (tmp_path / "bin").rename(tmp_path / "$RECYCLE.BIN")
    rbir.db.execute(
        "UPDATE images SET mosaic = NULL, file_sha256 = NULL, format = NULL,"
        " path_bytes = convert_to(replace(path, '/bin/', '/$RECYCLE.BIN/'), 'UTF8')"
    )
    assert groups_of(rbir) == [[file, trash / file.name] for file in kept]


def test_raw_is_a_spare_only_of_its_own_bytes(rbir, tmp_path):
    flat = pictures.flat((255, 255, 255), (96, 64))
    raws = [save(tmp_path / name, raw_files.dng(flat, flat)) for name in ("a.dng", "b.dng")]
    rbir.run("load", tmp_path)
    (thumbnail,) = rbir.db.execute("SELECT thumbnail FROM images").fetchone()
    save(tmp_path / "rendered.jpg", thumbnail)
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == [raws]


def test_16_bits_are_never_a_spare_of_8(rbir, tmp_path):
    expected = []
    for number, ending in enumerate(("png", "tiff", "jxl")):
        gray = pictures.photo(number).convert("L")
        deep, master = Image.fromarray(np.asarray(gray).astype(np.uint16) * 257), io.BytesIO()
        deep.save(master, "TIFF" if ending == "tiff" else "PNG")
        content = master.getvalue()
        if ending == "jxl":
            content = converted(content, ending, "--distance=0")
        expected.append(
            [
                dated(tmp_path / f"{number} master.{ending}", content, 2020),
                dated(tmp_path / f"{number}.png", png(gray), 2010),
            ]
        )
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == expected


def test_the_cutout_that_still_has_its_background_is_kept(rbir, tmp_path):
    cutout = pictures.cutout(1)
    cleared = Image.alpha_composite(Image.new("RGBA", cutout.size), cutout)
    files = [
        dated(tmp_path / "whole", png(cutout), 2020),
        dated(tmp_path / "a", png(cleared), 2010),
    ]
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == [files]


def test_formats_that_the_client_decodes(rbir, tmp_path):
    original = save(tmp_path / "a.png", png(grainy(PHOTO, Random(1), 4)))
    copies = [
        save(tmp_path / f"a.{end}", converted(original.read_bytes(), end))
        for end in ("heic", "jxl")
    ]
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == [[original, *copies]]


def test_names_of_one_file_are_no_spares(rbir, tmp_path):
    alone, copied = album(tmp_path / "a", 2)
    os.link(alone, tmp_path / "link.jpg")
    os.link(copied, tmp_path / "link to copied.jpg")
    (tmp_path / "symbolic.jpg").symlink_to(alone)
    spare = Path(shutil.copy(copied, tmp_path / "a real copy.jpg"))
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == groups_of(rbir, "--edited") == [[copied, spare]]


def test_one_file_on_two_mounts_is_no_spare_of_itself(rbir, tmp_path):
    """A file on another device with the same name, bytes and times looks just like that."""
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        mount = Path(folder).resolve()
        shown = save(mount / "a.jpg", PHOTO)
        # Times in whole seconds, as sshfs has them.
        os.utime(save(tmp_path / "a.jpg", PHOTO), (shown.stat().st_mtime_ns // 10**9,) * 2)
        copies = [dated(tmp_path / "b.jpg", 2, 2010), dated(mount / "b.jpg", 2, 2020)]
        rbir.run("load", tmp_path, mount)
        assert groups_of(rbir) == groups_of(rbir, "--edited") == [copies]


def test_a_backup_on_another_mount_is_a_spare(rbir, tmp_path):
    """The original was never touched since it was written, and the backup has its name and time."""
    if not os.access("/dev/shm", os.W_OK) or os.major(tmp_path.stat().st_dev) == 0:
        pytest.skip("needs a disk and a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        original = save(tmp_path / "a.jpg", PHOTO)
        time.sleep(1.02 - time.time() % 1)
        backup = Path(shutil.copy2(original, Path(folder).resolve()))
        rbir.run("load", tmp_path, folder)
        assert groups_of(rbir, "--prefer", tmp_path) == [[original, backup]]


@pytest.mark.parametrize(("count", "encoder"), [(1, png), (8, png), (8, jpeg)])
def test_copies_that_fit_two_different_pictures_go_with_neither(rbir, tmp_path, count, encoder):
    """In a crowd, the twin first meets only the source, or as a JPEG also a few copies."""
    pages = [PHOTO.resize((1536, 1024)) for _ in range(2)]
    pages[1].paste("white", (700, 500, 702, 502))
    files = [save(tmp_path / "a", png(pages[0])), save(tmp_path / "b", encoder(pages[1]))]
    copy = jpeg(pages[0].resize((192, 128)))
    small, *_ = (save(tmp_path / f"small{n}", copy + bytes(n)) for n in range(count))
    same = "SELECT same_picture(%b, %b)"
    verdicts = [
        rbir.db.execute(same, [a.read_bytes(), b.read_bytes()]).fetchone()[0]
        for a, b in (files, (files[0], small), (files[1], small))
    ]
    assert verdicts == [False, True, True]
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == []


def test_a_copy_goes_with_the_twin_whose_noise_it_carries(rbir, tmp_path):
    scene = grainy(PHOTO.resize((768, 512)), Random(1), 6)
    marked = scene.copy()
    marked.paste(scene.crop((400, 300, 402, 302)).point(lambda level: level + 60), (400, 300))
    twin = dated(tmp_path / "a", jpeg(marked, 50), 2010)
    source = dated(tmp_path / "b", png(scene), 2020)
    small = save(tmp_path / "c", png(scene.resize((192, 128))))
    verdicts = [
        rbir.db.execute("SELECT same_picture(%b, %b)", [a.read_bytes(), b.read_bytes()]).fetchone()
        for a, b in ((source, twin), (source, small), (twin, small))
    ]
    assert verdicts == [(False,), (True,), (True,)]
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == [[source, small]]


def test_a_copy_goes_with_the_twin_that_it_fits_better_in_one_place(rbir, tmp_path):
    scene = grainy(PHOTO, Random(1), 12)
    marked = scene.copy()
    marked.paste(scene.crop((200, 100, 202, 102)).point(lambda level: level + 28), (200, 100))
    twin = dated(tmp_path / "a", png(marked), 2010)
    source = dated(tmp_path / "b", png(scene), 2020)
    small = save(tmp_path / "c", webp(scene.resize((288, 192)), 60))
    verdicts = [
        rbir.db.execute("SELECT same_picture(%b, %b)", [a.read_bytes(), b.read_bytes()]).fetchone()
        for a, b in ((source, twin), (source, small), (twin, small))
    ]
    assert verdicts == [(False,), (True,), (True,)]
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == [[source, small]]


def test_a_small_copy_of_an_odd_size_is_found_in_a_crowd(rbir, tmp_path):
    """Its last rows are half a pixel off."""
    photo = PHOTO.resize((321, 213))
    for top in range(150, 210, 12):
        photo.paste("white", (0, top, 321, top + 6))
        photo.paste("black", (0, top + 6, 321, top + 12))
    files = [save(tmp_path / "a", png(photo)), save(tmp_path / "b", jpeg(photo.reduce(2), 70))]
    files += [save(tmp_path / f"c{q}", jpeg(photo.resize((240, 159)), q)) for q in (70, 80)]
    rbir.run("load", tmp_path)
    assert groups_of(rbir) == [files]


def test_a_chain_of_likenesses_is_not_one_group(rbir, tmp_path):
    for level in range(100, 130):
        save(tmp_path / str(level), jpeg(pictures.flat((level,) * 3), 80))
    rbir.run("load", tmp_path)
    for group in groups_of(rbir):
        assert max(abs(int(file.name) - int(group[0].name)) for file in group) <= 2


def test_spares_in_a_crowd(rbir, tmp_path):
    screens = [save(tmp_path / f"paid/{i:03}", png(payment(600 + i))) for i in range(150)]
    paper = pictures.flat((240, 240, 235), (200, 280))
    scans = [save(tmp_path / f"scans/{i:03}", grainy(paper, Random(i), 4)) for i in range(60)]
    expected = [
        [
            file,
            save(
                tmp_path / "chat" / file.parent.name / file.name, jpeg(copy(Image.open(file)), 80)
            ),
        ]
        for files, copy in (
            (screens[::20], lambda screen: screen.resize((180, 240))),
            (screens[5::30], lambda screen: screen),
            (scans[::15], lambda scan: scan),
        )
        for file in files
    ]
    rbir.run("load", tmp_path)
    assert groups_of(rbir, "--jobs", "1") == groups_of(rbir, "--jobs", "5") == sorted(expected)


def test_large_groups_are_whole(rbir, tmp_path):
    equal = [save(tmp_path / f"a{i:03}", jpeg(PHOTO.reduce(4))) for i in range(200)]
    photo = pictures.photo(2)
    original = save(tmp_path / "b", png(photo))
    resaved = [
        save(tmp_path / f"b{factor}{quality}", jpeg(photo.reduce(factor), quality))
        for factor in (1, 2)
        for quality in range(60, 90, 2)
    ]
    tagged = [save(tmp_path / f"c{i:02}", png(pictures.flat("teal")) + bytes(i)) for i in range(30)]
    rbir.run("load", tmp_path)
    groups = groups_of(rbir)
    assert [sorted(group) for group in groups] == [equal, [original, *resaved], tagged]
    assert groups[1][0] == original


def test_the_only_file_left_is_not_called_a_copy(rbir, tmp_path):
    moved, edited, linked = album(tmp_path / "old", 3)
    for file in (moved, edited, linked):
        shutil.copy(file, tmp_path)
    rbir.run("load", tmp_path)
    moved.rename(moved.with_name("elsewhere"))
    save(edited, 9)
    linked.unlink()
    linked.symlink_to(tmp_path / linked.name)
    for options in ([], ["--spares"], ["--edited"]):
        output, errors = rbir.run("duplicates", *options)
        assert output == ""
        assert "left out 3" in errors


@pytest.mark.parametrize("change", ["host", "link"])
def test_a_deleted_file_is_not_kept_while_its_copy_is_here(rbir, tmp_path, change):
    keep, spare = dated(tmp_path / "old/a", 1, 2010), dated(tmp_path / "old/b", 1, 2020)
    rbir.run("load", tmp_path)
    keep.unlink()
    if change == "host":
        rbir.db.execute("UPDATE images SET file_host = 'another'")
        spare.touch()
    else:
        spare.parent.symlink_to(spare.parent.rename(tmp_path / "new"))
    assert groups_of(rbir) == groups_of(rbir, "--edited") == []


def test_files_of_another_machine(rbir, tmp_path):
    equal = [save(tmp_path / "there" / name, 1) for name in "ab"]
    stored = [save(tmp_path / "stored" / f"{k}", pictures.photo(2).reduce(k)) for k in (1, 2)]
    rbir.run("load", tmp_path / "there")
    rbir.run("load", "--store", tmp_path / "stored")
    for folder in ("there", "stored"):
        shutil.rmtree(tmp_path / folder)
    assert groups_of(rbir, "--html", tmp_path / "page.html") == [stored, equal]
    output, errors = rbir.run("duplicates", "--spares")
    assert output == ""
    assert "left out 2 of the spares" in errors


def test_spares_for_xargs(rbir, tmp_path):
    dated(tmp_path / "keep", 1, 2010)
    spares = sorted(save(tmp_path / name, 1) for name in ("a b", "new\nline", "é\udcff"))
    rbir.run("load", tmp_path)
    assert rbir.run("duplicates", "--spares", "-0") == ("".join(f"{s}\0" for s in spares), "")
    assert rbir.run("duplicates", "--spares")[0].count("\n") == 3


def test_the_file_to_keep_is_checked_again_before_its_spares_are_printed(rbir, tmp_path):
    keep = dated(tmp_path / "photos/keep", PHOTO, 2010)
    for number in range(9):
        save(tmp_path / f"photos/spare{number}", PHOTO)
    rbir.run("load", keep.parent)
    os.mkfifo(pipe := tmp_path / "pipe")
    # The page is larger than a pipe holds, so the client waits here with its groups made.
    process = rbir.start("duplicates", "--spares", "--html", pipe)
    with pipe.open("rb") as page:
        keep.unlink()
        assert len(page.read()) > 1 << 17
    output, errors = process.communicate()
    assert (output, process.returncode) == (b"", 0)
    assert b"left out 9 of the spares" in errors


def test_a_file_that_fails_in_a_later_frame_is_named(rbir, tmp_path):
    clip = io.BytesIO()
    PHOTO.save(clip, "GIF", save_all=True, append_images=[ImageOps.mirror(PHOTO)])
    save(tmp_path / "whole.gif", clip.getvalue())
    cut = save(tmp_path / "cut.gif", clip.getvalue()[:-2000])
    rbir.run("load", tmp_path)
    output, errors = rbir.run("duplicates", status=UNREADABLE)
    assert (output, errors.count(str(cut))) == ("", 1)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--identical --edited", USAGE, "only one of"),
        ("--spares --json", USAGE, "only one of"),
        ("-0", USAGE, "needs --spares"),
        ("--prefer no-such-folder", FAILED, "No such file"),
    ],
)
def test_wrong_options(rbir, options, status, message):
    assert message in rbir.run("duplicates", *options.split(), status=status)[1]
