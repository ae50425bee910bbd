"""The pages of --html, as Chromium shows them."""

import math
from pathlib import Path

import pytest
from selenium.webdriver.common.by import By

import pictures
from client import album, save

MARKUP = "<img src=x onerror=\"document.title='run'\"> &amp; <!--"


def show(browser, page):
    """Opens a page, which must draw every image from itself and raise no complaint."""
    browser.get(page.as_uri())
    assert browser.execute_script(
        "return [...document.images].every(i => i.src.startsWith('data:') && i.naturalWidth > 0)"
    )
    assert browser.get_log("browser") == []


def texts(within, selector):
    return [element.text for element in within.find_elements(By.CSS_SELECTOR, selector)]


def unfold(browser):
    browser.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")


def drawn_regions(browser):
    """Centers and areas of the outlines, as shares of the query's picture."""
    image = browser.find_element(By.CSS_SELECTOR, ".query img")
    return browser.execute_script(
        """const image = arguments[0].getBoundingClientRect();
        return [...document.querySelectorAll('circle')].map(circle => {
            const box = circle.getBoundingClientRect();
            return [(box.x + box.width / 2 - image.x) / image.width,
                    (box.y + box.height / 2 - image.y) / image.height,
                    Math.PI / 4 * box.width * box.height / (image.width * image.height)];
        })""",
        image,
    )


def test_similar_pictures(rbir, browser, tmp_path):
    album(tmp_path / "photos", 12)
    query = save(tmp_path / "query.jpg", pictures.oriented(pictures.photo(3, (900, 600)), 6))
    rbir.run("load", tmp_path / "photos")
    hits = rbir.json("search", query, "--html", tmp_path / "page.html")
    show(browser, tmp_path / "page.html")

    regions = rbir.db.execute("SELECT x, y, radius FROM feature_regions(%s)", [query.read_bytes()])
    expected = [
        pytest.approx([x / 900, y / 600, math.pi * (radius / 600) ** 2], abs=0.002)
        for x, y, radius in regions
    ]
    assert len(expected) > 3
    assert not browser.find_element(By.CSS_SELECTOR, "circle").is_displayed()
    assert "distance" not in browser.find_element(By.TAG_NAME, "body").text
    assert texts(browser, ".verdict")[::9] == ["Shares the outlined part", "Less similar"]
    unfold(browser)
    assert drawn_regions(browser) == expected

    facets = rbir.db.execute(
        "SELECT facet FROM signature_weights(extract_signature(%s)) GROUP BY 1 ORDER BY min(bin)",
        [query.read_bytes()],
    )
    names = [name for (name,) in facets]
    cards = browser.find_elements(By.CSS_SELECTOR, ".cards figure")
    for card, hit in zip(cards, hits, strict=True):
        assert "/".join(texts(card, ".folder") + texts(card, ".name")) == hit["path"]
        link = card.find_element(By.CSS_SELECTOR, ".name a").get_property("href")
        assert link == Path(hit["path"]).as_uri()
        assert texts(card, ".score") == [f"distance {hit['distance']:.4f}"]
        assert texts(card, "td:first-child") == names
        shares = [float(text) for text in texts(card, "td + td")]
        assert sum(shares) == pytest.approx(hit["distance"], abs=0.00005 * len(shares))


def test_region_and_color(rbir, browser, tmp_path):
    query = album(tmp_path, 3)[0]
    rbir.run("load", tmp_path)
    rbir.run("search", query, "--region", "96,-10,500,74", "--html", tmp_path / "region.html")
    show(browser, tmp_path / "region.html")
    box = browser.find_element(By.CSS_SELECTOR, "rect")
    sides = [box.get_dom_attribute(name) for name in ("x", "y", "width", "height")]
    assert sides == ["96", "0", "96", "64"]
    unfold(browser)
    regions = drawn_regions(browser)
    assert regions
    assert all(x > 0.5 > y for x, y, _ in regions)

    rbir.run("search", "--color=0000ff:3", "--color=ffff00", "--html", tmp_path / "color.html")
    show(browser, tmp_path / "color.html")
    blue, yellow = browser.find_elements(By.CSS_SELECTOR, ".swatches div")
    assert blue.value_of_css_property("background-color") == "rgba(0, 0, 255, 1)"
    assert blue.size["width"] == 3 * yellow.size["width"]
    assert len(texts(browser, ".cards figure")) == 3


def test_names_stay_text(rbir, browser, tmp_path):
    folder = tmp_path / MARKUP
    query = save(folder / MARKUP, 1)
    save(folder / "b  é\udcff", 1)
    rbir.run("load", folder)

    rbir.run("search", "--copies", query, "--html", tmp_path / "page.html")
    show(browser, tmp_path / "page.html")
    assert texts(browser, ".name") == [str(query), MARKUP, "b  é\\xff"]
    assert browser.title == "Copies of a picture"
    link = browser.find_elements(By.CSS_SELECTOR, ".cards .name a")[0].get_property("href")
    assert link == query.as_uri()


def test_previews_are_large_while_the_file_or_its_bytes_are_there(rbir, browser, tmp_path):
    here, stored, gone = (save(tmp_path / name, pictures.photo(1, (900, 600))) for name in "abc")
    rbir.run("load", "--store", stored)
    rbir.run("load", tmp_path)
    stored.unlink()
    gone.unlink()
    rbir.run("search", here, "--html", tmp_path / "page.html")
    show(browser, tmp_path / "page.html")
    previews = browser.find_elements(By.CSS_SELECTOR, ".cards img")
    assert [preview.get_property("naturalWidth") for preview in previews] == [640, 640, 128]
    assert [preview.size["width"] for preview in previews] == [320] * 3
