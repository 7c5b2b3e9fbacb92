"""The page in a real browser."""

from playwright.sync_api import expect

expect.set_options(timeout=60_000)
MARKUP = '<script>alert(1)</script><img src="x" onerror="alert(2)">'


def check(tab, post):
    tab.get_by_label("Post").fill(post)
    tab.get_by_label("Post").press("Control+Enter")


def test_a_post_is_tried_by_keyboard_and_its_markup_stays_text(serve, tab, detoxifier):
    post = f"🏏🏏 That is a stupid idea.\n{MARKUP}"
    result = detoxifier.detox(post)
    assert MARKUP in result.output
    tab.goto(serve().url)
    expect(tab.get_by_label("Post")).to_be_focused()
    tab.keyboard.insert_text(post)
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.locator("#status")).to_have_text("rewritten")
    assert tab.text_content("#output") == result.output
    assert tab.locator("del").all_text_contents() == [post[edit.start : edit.end] for edit in result.edits]
    assert tab.text_content("[data-label=offensive] .value") == f"{result.scores['offensive']:.2f} flagged"
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 1)


def test_each_outcome_is_told_on_a_phone(serve, tab):
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(serve().url)
    for post, status, reason, has_scores in [
        (f"That is a stupid idea. https://example.com/{'x' * 200}", "rewritten", "", True),
        ("I know where you live and I will break your legs", "withheld", "it is a threat", True),
        ("இன்று வானிலை நன்றாக உள்ளது", "skipped", "the models cannot read its script", False),
        ("good morning", "clean", "left as it is", True),
    ]:
        check(tab, post)
        expect(tab.locator("#status")).to_have_text(status)
        assert (tab.text_content("#reason"), tab.is_visible("#scores")) == (reason, has_scores)
        assert tab.is_visible("#rewrite") == (status == "rewritten")
        assert tab.evaluate("document.documentElement.scrollWidth") == 320


def test_the_key_is_asked_for_and_trouble_is_told(serve, tab):
    server = serve(api_key="sesame", max_bytes=100)
    tab.goto(server.url)
    assert "sesame" not in tab.content()
    tab.get_by_label("API key").fill("other")
    check(tab, "good morning")
    expect(tab.get_by_role("alert")).to_have_text("That API key is not valid.")
    tab.get_by_label("API key").fill("sesame")
    check(tab, "good morning")
    expect(tab.locator("#status")).to_have_text("clean")
    check(tab, "good morning " * 10)
    expect(tab.get_by_role("alert")).to_contain_text("over the limit")
    assert tab.is_hidden("#result")
    server.stop()
    check(tab, "good morning")
    expect(tab.get_by_role("alert")).to_contain_text("did not answer")
