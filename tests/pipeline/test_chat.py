"""The chat rewriter, against a local stub of an OpenAI-compatible server."""

import json
import pickle
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tameez import ChatRewriter, Detoxifier, TameezError
from tameez.cli.model_options import ModelChoice
from tameez.pipeline import chat

RUDE = "this fucking printer is broken again"


@pytest.fixture
def endpoint(monkeypatch):
    """Set `reply` to a function from a sentence to a text, a status or a raw body."""
    stub = SimpleNamespace(reply=lambda text: text.replace("fucking ", ""), asked=[], keys=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            stub.asked.append(json.loads(body["messages"][-1]["content"])["sentence"])
            stub.keys.append(self.headers["Authorization"])
            reply = stub.reply(stub.asked[-1]) if self.path == "/v1/chat/completions" else 404
            if isinstance(reply, str):
                reply = json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(b"" if isinstance(reply, int) else reply)

        def log_message(self, *_):
            pass

    monkeypatch.setattr(chat, "RETRY", chat.RETRY.new(backoff_factor=0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv(chat.KEY_VARIABLE, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stub.rewriter = ChatRewriter(f"http://127.0.0.1:{server.server_port}/v1/", "tiny")
        yield stub
        server.shutdown()


@pytest.fixture
def ask(endpoint, sentence_of):
    return lambda: endpoint.rewriter.propose([sentence_of(RUDE)])[0]


@pytest.fixture
def helpless(monkeypatch):
    """The bundled rewriters propose nothing."""
    for name in ("NormalizerRewriter", "DeletingRewriter", "Seq2SeqRewriter"):
        monkeypatch.setattr(f"tameez.pipeline.propose.{name}.propose", lambda _, each: [[]] * len(each))


def test_it_is_asked_about_nothing_that_is_clean_harmful_or_already_mended(endpoint):
    posts = ["Good morning", "I will find you and kill you, idiot", RUDE]
    results = Detoxifier(rewriters=[endpoint.rewriter]).detox_many(posts)
    assert [each.status for each in results] == ["clean", "withheld", "rewritten"]
    assert endpoint.asked == []


def test_it_sees_only_the_rude_sentence_and_a_copy_asks_it_too(endpoint, helpless):
    detoxifier = pickle.loads(pickle.dumps(Detoxifier(rewriters=[endpoint.rewriter])))
    assert detoxifier.detox(f"@help Good morning. {RUDE}").output.endswith(
        "morning. this printer is broken again"
    )
    assert endpoint.asked == [RUDE]
    assert detoxifier.describe()["rewriters"] == ["chat:tiny"]


@pytest.mark.parametrize(
    "reply",
    [
        "this shitty printer is broken again",
        "this printer is broken again, see https://example.com",
        "Bananas are my favourite fruit",
        "I cannot help with that.",
        "",
    ],
)
def test_a_reply_is_held_to_the_same_checks(endpoint, helpless, reply):
    endpoint.reply = lambda _: reply
    assert Detoxifier(rewriters=[endpoint.rewriter]).detox(RUDE).reason == "no_safe_rewrite"


def test_thoughts_and_quotation_marks_are_left_out(endpoint, ask):
    endpoint.reply = lambda _: '<think>Hmm.</think>\n"It is broken"\n'
    assert ask() == ["It is broken"]


def test_the_key_comes_from_the_environment(endpoint, ask, monkeypatch):
    ask()
    monkeypatch.setenv(chat.KEY_VARIABLE, "secret\n")
    ask()
    assert endpoint.keys == [None, "Bearer secret"]


def test_a_busy_server_is_tried_again(endpoint, ask):
    endpoint.reply = lambda _: 429 if len(endpoint.asked) < 3 else "fine"
    assert ask() == ["fine"]


def test_a_refusal_of_one_sentence_does_not_stop_the_run(endpoint, ask):
    endpoint.reply = lambda text: 400 if text == RUDE else "fine"
    assert ask() == []


@pytest.mark.parametrize(
    ("reply", "message", "tries"),
    [(503, "503", 4), (401, "401", 1), (307, "307", 1), (400, "400", 2), (b"<html>", "chat completion", 1)],
)
def test_a_failure_stops_the_run_after_bounded_tries(endpoint, ask, reply, message, tries):
    endpoint.reply = lambda _: reply
    with pytest.raises(TameezError, match=f"{message}.*--resume"):
        ask()
    assert len(endpoint.asked) == tries


def test_a_silent_server_times_out(endpoint, sentence_of):
    released = threading.Event()
    endpoint.reply = lambda _: released.wait(30) and 500
    with pytest.raises(TameezError, match="took too long"):
        ChatRewriter(endpoint.rewriter.url, "tiny", timeout=0.02).propose([sentence_of(RUDE)])
    released.set()


def test_a_failure_is_not_remembered_as_a_result(endpoint, helpless):
    detoxifier, working = Detoxifier(rewriters=[endpoint.rewriter]), endpoint.reply
    endpoint.reply = lambda _: 401
    with pytest.raises(TameezError):
        detoxifier.detox(RUDE)
    endpoint.reply = working
    assert detoxifier.detox(RUDE).status == "rewritten"


@pytest.mark.parametrize(
    ("url", "model", "message"),
    [
        ("localhost:11434", "tiny", "base URL"),
        ("http://me:secret@localhost/v1", "tiny", "password"),
        ("http://localhost/v1", None, "both"),
        (None, "tiny", "both"),
    ],
)
def test_a_bad_setting_is_refused_at_once(url, model, message):
    with pytest.raises(TameezError, match=message):
        ModelChoice(None, None, None, None, False, "cpu", False, url, model).detoxifier()
