"""The page in a real browser."""

import pytest

from tameez.text.spans import Span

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
    post = post, {"author": MARKUP, "url": f"https://example.com/{MARKUP}", "date": "2024-05-01"}
    page = opened([post, result("half an emoji \ud83c", scores={label: 0.9}, flags=[label])])
    assert listed(page) == [post[0].text, "half an emoji \ufffd"]
    assert page.text_content(".rewrite") == post[0].output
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
    assert (blurred(page), blurred(page, "#edits .original")) == ([False, False], [True])
    page.get_by_role("button", name="Hide all originals").press("Enter")
    page.get_by_role("button", name="Show the words").press("Enter")
    assert (blurred(page), blurred(page, "#edits .original")) == ([True, True], [False])


def test_search_filters_and_more(opened, result):
    page = opened(
        [
            *(result(f"bus number {number}") for number in range(30)),
            result("the DAMN bus", 0.9, edit=("DAMN", "slow")),
            result("बस देर से है", script="devanagari", id="memes/late.png"),
            result("watch out", threat=0.9),
        ]
    )
    assert (len(listed(page)), page.text_content("#matches")) == (25, "Showing 25 of 33.")
    page.get_by_role("button", name="Show more posts").press("Enter")
    assert len(listed(page)) == 33
    assert "bus number 24" in page.text_content(":focus")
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


def test_every_threat_is_found_and_a_sample_says_that_it_is_one(opened, result):
    posts = [result(f"post {at}", 0.9, threat=0.9 * (at % 100 == 0)) for at in range(700)]
    page = opened([*posts, result("one sentence of it threatens", 0.9, reason="threat")])
    assert "8 threats. This page lists every one." in page.inner_text(".grave")
    page.get_by_role("button", name="List threats").click()
    assert (len(listed(page)), page.text_content("#matches")) == (8, "Showing 8 of 8.")
    page.get_by_label("Flag").select_option("")
    page.get_by_label("Reason").select_option("threat")
    assert len(listed(page)) == 8
    page.get_by_label("Reason").select_option("no_safe_rewrite")
    assert page.text_content("#matches") == "Showing 25 of 200. This is a sample: 200 of the run's 693."


def test_who_when_and_what_each_status_means(opened, result):
    spans = [Span(6, 11, "offensive"), Span(6, 11, "sexist")]
    page = opened(
        [
            (result("@asha idiot #Metro", 0.9, spans=spans), {"username": "ravi", "date": "2024-05-01"}),
            (result("@asha watch out", threat=0.9), {"username": "ravi", "date": "2024-05-03"}),
            (result("@meera good morning"), {"username": "kiran", "date": "2024-05-03"}),
        ]
    )

    def table(name):
        return page.eval_on_selector_all(f"#{name} tbody tr > *", "all => all.map(cell => cell.textContent)")

    assert (table("targets"), table("authors")) == (["@asha", "2"], ["ravi", "2"])
    assert (table("hashtags"), table("spans")) == (["#metro", "1"], ["idiot", "1"])
    assert table("timeline") == ["2024-05-01", "1", "1", "0", "2024-05-03", "2", "1", "1"]
    assert page.locator(".post mark").all_text_contents() == ["idiot"]
    assert "No abuse was found." in page.inner_text(".statuses .clean")
    page.get_by_role("searchbox").fill("@kiran")
    assert listed(page) == ["@meera good morning"]


def test_search_folds_quotes_and_passes_over_the_name_of_the_file(opened, result):
    texts = ["you’re late", "you're early", "the bus"]
    page = opened([result(text, source=f"bus.csv:{line}") for line, text in enumerate(texts, 2)])
    for words, found in [
        ("you're", texts[:2]),
        ("you’re", texts[:2]),
        ("bus", texts[2:]),
        ("bus.csv:3", texts[1:2]),
    ]:
        page.get_by_role("searchbox").fill(words)
        assert listed(page) == found


def test_the_filters_and_the_list_agree_after_back(opened, result, tmp_path):
    page = opened([result("good morning"), result("a rude post", 0.9), result("a rude bus", 0.9)])
    page.get_by_label("Status").select_option("withheld")
    page.get_by_role("searchbox").fill("bus")
    (tmp_path / "other.html").write_text("<p>elsewhere", encoding="utf-8")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    assert (page.input_value("[name=status]"), page.input_value("[name=search]")) == ("withheld", "bus")
    assert listed(page) == ["a rude bus"]


def test_a_post_cut_in_the_middle_of_an_edit_shows_none_of_it_as_the_rewrite(opened, result):
    page = opened(
        [result(f"{'word ' * 198}you stupid idiot, go home", 0.9, edit=("you stupid idiot,", "please"))]
    )
    assert page.text_content(".rewrite").endswith("word please […]")


@pytest.mark.parametrize("options", [[], ["--publish"]])
def test_it_fits_a_phone_in_light_and_dark(opened, result, options):
    word = "x" * 300
    posts = [
        (result(f"@{word} #{word}", 0.9, edit=(word, word.upper() + "y"), id=word), {"date": "2024-05-01"}),
        (result(word, threat=0.9, source=word), {"author": word[:100], "date": "2024-06-30"}),
    ]
    page = opened(posts, *options)
    for details in page.locator("summary").all():
        details.click()
    page.set_viewport_size({"width": 320, "height": 640})
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert len(backgrounds) == 2
