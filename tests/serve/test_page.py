"""The page in a real browser."""

import shutil
import socket
import subprocess
import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tameez.text.edits import Edit
from tameez.text.spans import Span

expect.set_options(timeout=60_000)
MARKUP = '<script>alert(1)</script><img src="x" onerror="alert(2)">'

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off; client_max_body_size 1k;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {{ listen 127.0.0.1:{port}; location /tameez/ {{ proxy_pass {url}/; }} }}
}}
"""


@pytest.fixture
def proxied(serve, tmp_path):
    """A server, and its address under a path of nginx."""
    if not (nginx := shutil.which("nginx")):
        pytest.skip("needs nginx on the PATH")
    server = serve()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, url=server.url))
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        while proxy.poll() is None and not (tmp_path / "nginx.pid").exists():
            time.sleep(0.02)
        yield server, f"http://127.0.0.1:{port}/tameez/"
        proxy.terminate()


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
    tab.get_by_label("API key").fill("“sesame”")
    check(tab, "good morning")
    expect(tab.get_by_role("alert")).to_contain_text("The API key has a curly quote")
    tab.get_by_label("API key").fill(" sesame ")
    check(tab, "good morning")
    expect(tab.locator("#status")).to_have_text("clean")
    check(tab, "good morning " * 10)
    expect(tab.get_by_role("alert")).to_contain_text("over the limit")
    assert tab.is_hidden("#result")
    server.stop()
    check(tab, "good morning")
    expect(tab.get_by_role("alert")).to_contain_text("did not answer")


def test_spans_are_marked_and_a_masked_post_is_shown(serve, tab, detoxifier):
    post = "🏏 you <b>utter</b> fool, silly"
    spans = [Span(25, 30, "offensive"), Span(2, 23, "offensive"), Span(6, 18, "threat")]
    masked = replace(
        detoxifier.classify(post), status="masked", spans=spans, edits=[Edit(2, 30, "***")], output="🏏 ***"
    )
    tab.route("**/v1/detox", lambda route: route.fulfill(json={"results": [masked.to_dict()]}))
    tab.goto(serve().url)
    check(tab, post)
    expect(tab.locator("#spans mark")).to_have_text(["you <b>utter</b> fool", "silly"])
    assert tab.locator("mark").first.get_attribute("data-labels") == "offensive, threat"
    assert (tab.inner_text("#spans"), tab.inner_text("#output")) == (post, "🏏 ***")


def test_a_verdict_never_stands_under_another_post(serve, troubled, tab):
    tab.goto(serve(troubled).url)
    check(tab, "good morning")
    expect(tab.locator("#result")).to_be_visible()
    tab.keyboard.type("!")
    expect(tab.locator("#result")).to_be_hidden()

    check(tab, "wait for me")
    expect(tab.get_by_role("status")).to_have_text("Checking…")
    with tab.expect_event("requestfailed"):
        tab.keyboard.type("!")
    expect(tab.get_by_role("status")).to_be_empty()
    assert (tab.is_hidden("#result"), tab.text_content("#problem")) == (True, "")


def test_behind_a_proxy(proxied, tab):
    server, url = proxied
    tab.goto(url)
    check(tab, "good morning")
    expect(tab.locator("#status")).to_have_text("clean")
    check(tab, "good morning " * 100)
    expect(tab.get_by_role("alert")).to_contain_text("(HTTP 413). Try a shorter post.")
    server.stop()
    check(tab, "good morning")
    expect(tab.get_by_role("alert")).to_contain_text("A proxy answered in place of tameez (HTTP 502)")
