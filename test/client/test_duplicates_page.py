"""The page of rbir duplicates, as Chromium shows it."""

import os
import shutil

import pytest
from PIL import ImageOps
from selenium.webdriver.common.by import By

import pictures
from client import save
from test_pages import MARKUP, show

# Sections out of view have no layout, and so no text as Selenium reads it.
TEXTS = """return [...document.querySelectorAll('section')].map(section =>
    [...section.querySelectorAll(arguments[0])].map(element => element.textContent))"""

# The box of each outline, in shares of the picture that it is drawn on.
OUTLINES = """arguments[0].scrollIntoView();
return [...arguments[0].querySelectorAll('.changed')].map(path => {
    const box = path.getBoundingClientRect();
    const all = path.previousElementSibling.getBoundingClientRect();
    return [(box.left - all.left) / all.width, (box.top - all.top) / all.height,
            (box.right - all.left) / all.width, (box.bottom - all.top) / all.height];
})"""


def test_largest_gain_first_with_what_it_takes_to_judge(rbir, browser, tmp_path):
    folder = tmp_path / MARKUP
    small = [save(folder / name, 1) for name in ("a", "b  é\udcff")]
    photo = pictures.photo(2, (900, 600))
    large = [save(folder / "c", photo), save(folder / MARKUP, photo.reduce(2))]
    os.utime(large[0], (10**9, 10**9))
    rbir.run("load", folder)
    rbir.run("duplicates", "--html", tmp_path / "page.html")
    show(browser, tmp_path / "page.html")

    def texts(selector):
        return browser.execute_script(TEXTS, selector)

    gains = [large[1].stat().st_size, small[1].stat().st_size]
    assert browser.title == "Groups of copies"
    assert texts(".name") == [["c", MARKUP], ["a", "b  é\\xff"]]
    assert texts(".folder") == [[str(folder)] * 2] * 2
    assert texts(".kind b") == [["Keep", "Same picture"], ["Keep", "Identical"]]
    assert [gain.split() for (gain,) in texts(".gain")] == [
        [f"{g / 1000:.1f}", "kB"] for g in gains
    ]
    assert f"{sum(gains) / 1000:.1f}" in browser.find_element(By.CSS_SELECTOR, ".summary").text
    assert "900 × 600" in texts(".size")[0][0]
    assert "2001-09-0" in texts(".size")[0][0]
    links = browser.find_elements(By.CSS_SELECTOR, ".name a")
    assert [link.get_property("href") for link in links] == [f.as_uri() for f in large + small]
    preview = browser.find_element(By.CSS_SELECTOR, "img")
    assert preview.get_property("naturalWidth") >= preview.size["width"] >= 400


def test_edits_are_marked(rbir, browser, tmp_path):
    photo = pictures.photo(3, (600, 400))
    stamped = photo.copy()
    stamped.paste("white", (450, 40, 540, 80))
    os.utime(save(tmp_path / "original", photo), (10**9, 10**9))
    save(tmp_path / "stamped", stamped)
    save(tmp_path / "stamped and cropped", stamped.crop((150, 0, 600, 300)))
    save(tmp_path / "mirrored", ImageOps.mirror(photo))
    rbir.run("load", tmp_path)
    rbir.run("duplicates", "--edited", "--html", tmp_path / "page.html")
    show(browser, tmp_path / "page.html")

    cards = {
        card.find_element(By.CSS_SELECTOR, ".name").get_property("textContent"): card
        for card in browser.find_elements(By.CSS_SELECTOR, "figure.edited")
    }
    stamp = pytest.approx([0.75, 0.1, 0.9, 0.2], abs=0.05)
    in_crop = pytest.approx([300 / 450, 40 / 300, 390 / 450, 80 / 300], abs=0.05)
    assert {name: browser.execute_script(OUTLINES, card) for name, card in cards.items()} == {
        "stamped": [stamp, stamp],
        "stamped and cropped": [in_crop, stamp],
        "mirrored": [],
    }
    is_tinted = "return arguments[0].isPointInFill(new DOMPoint(arguments[1], arguments[2]))"
    tint = cards["stamped and cropped"].find_elements(By.CSS_SELECTOR, ".unshared")[1]
    points = [(140, 100), (160, 100), (300, 290), (300, 310)]
    assert [browser.execute_script(is_tinted, tint, *at) for at in points] == [
        True,
        False,
        False,
        True,
    ]


def test_a_long_page_loads_files_only_as_they_come_into_view(rbir, browser, tmp_path):
    first = save(tmp_path / "photos/000", 1)
    for number in range(1, 400):
        shutil.copy(first, first.with_name(f"{number:03}"))
    rbir.run("load", first.parent)
    rbir.run("duplicates", "--html", tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 400 * 1000

    browser.get((tmp_path / "page.html").as_uri())
    last = browser.find_elements(By.CSS_SELECTOR, "img")[-1]
    assert last.get_property("naturalWidth") == 0
    shown = """const [image, done] = arguments;
        image.onload = image.onerror = () => done(image.naturalWidth);
        image.scrollIntoView()"""
    assert browser.execute_async_script(shown, last) == 192
    assert browser.get_log("browser") == []
