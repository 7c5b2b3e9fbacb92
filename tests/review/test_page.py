"""The page in a real browser."""

import pytest

MARKUP = '</script><script>alert(1)</script><img src="x" onerror="alert(2)"> {{ 7 * 7 }} &amp; <!--'


@pytest.fixture
def opened(tab, tameez, saved, tmp_path):
    def open_report(results, *options):
        done = tameez("report", saved(results), "-o", tmp_path / "report.html", "--sheet-rows", 0, *options)
        assert done.exit_code == 0, done.stderr
        tab.goto((tmp_path / "report.html").as_uri())
        return tab

    return open_report


def blurred(page, selector=".post .original"):
    return page.eval_on_selector_all(
        selector, "all => all.map(one => getComputedStyle(one).filter != 'none')"
    )


def listed(page):
    return page.locator(".post:visible .original").all_text_contents()


def test_markup_stays_text_wherever_it_stands(opened, result):
    label = f'"><b>{MARKUP}'
    post = result(f"🏏 {MARKUP} damn", 0.9, edit=(MARKUP, f"<i>{MARKUP}"), id=MARKUP, source=MARKUP * 2)
    page = opened([post, result("half an emoji \ud83c", scores={label: 0.9}, flags=[label])])
    assert listed(page) == [post.text, "half an emoji \ufffd"]
    assert page.text_content(".rewrite") == post.output
    assert (page.text_content(".post del"), page.text_content(".post ins")) == (MARKUP, f"<i>{MARKUP}")
    assert (page.locator("img, i").count(), page.locator("script").count()) == (0, 1)
    page.get_by_label("Flag").select_option(label)
    assert listed(page) == ["half an emoji \ufffd"]


def test_originals_are_blurred_until_asked_for_by_keyboard(opened, result):
    page = opened([result("a stupid plan", 0.9, edit=("stupid", "bad")), result("good morning")])
    assert blurred(page, ".original") == [True, True, True]
    assert blurred(page, ".rewrite") == [False]
    assert "stupid" not in page.locator("body").aria_snapshot()  # nor does a screen reader say it

    page.get_by_role("button", name="Show post 1").press("Enter")
    assert blurred(page) == [False, True]
    assert "stupid" in page.locator("body").aria_snapshot()
    page.get_by_role("button", name="Show all originals").press("Space")
    assert (blurred(page), blurred(page, ".edits .original")) == ([False, False], [True])
    page.get_by_role("button", name="Hide all originals").press("Enter")
    page.get_by_role("button", name="Show the words").press("Enter")
    assert (blurred(page), blurred(page, ".edits .original")) == ([True, True], [False])


def test_search_filters_and_more(opened, result):
    page = opened(
        [
            *(result(f"bus number {number}") for number in range(30)),
            result("the DAMN bus", 0.9, edit=("DAMN", "slow")),
            result("बस देर से है", script="devanagari", id="memes/late.png"),
            result("watch out", threat=0.9),
        ]
    )
    assert (len(listed(page)), page.text_content("#matches")) == (25, "Showing 25 of 33")
    page.get_by_role("button", name="Show more posts").press("Enter")
    assert len(listed(page)) == 33
    assert "bus number 25" in page.text_content(":focus")
    assert page.locator("#more").is_hidden()

    for words, found in [("bus damn", "the DAMN bus"), ("slow", "the DAMN bus"), ("late.png", "बस देर से है")]:
        page.get_by_role("searchbox").fill(words)
        assert listed(page) == [found]
    page.get_by_role("searchbox").press("Enter")
    page.get_by_role("searchbox").fill("")
    page.locator("[name=script]").select_option("devanagari")
    assert listed(page) == ["बस देर से है"]
    page.locator("[name=status]").select_option("withheld")
    assert (listed(page), page.text_content("#matches")) == ([], "No post on this page matches.")
    page.locator("[name=script]").select_option("")
    assert listed(page) == ["watch out"]


@pytest.mark.parametrize("options", [[], ["--publish"]])
def test_it_fits_a_phone_in_light_and_dark(opened, result, options):
    word = "x" * 300
    page = opened([result(f"{word} damn", 0.9, edit=(word, word.upper() + "y"), id=word)], *options)
    page.set_viewport_size({"width": 320, "height": 640})
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert len(backgrounds) == 2
