import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tameez.corpora import sources
from tameez.corpora.tables import TABLES
from tameez.errors import TameezError

CONTENT = b"text,label\nhello,0\n"


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A local publisher of one corpus, "toy"."""

    class Publisher(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.content)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Publisher)
    server.asked, server.status, server.content = [], 200, CONTENT
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    file = sources.PinnedFile("parts/a.csv", "owner/repo/abc/a b.csv", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(
        sources, "catalogue", lambda: {"toy": sources.Source("", "train", "", "", "", (file,))}
    )
    monkeypatch.setattr(sources, "SOURCE_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("TAMEEZ_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TAMEEZ_CORPORA", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def test_a_corpus_is_downloaded_once_and_again_if_the_cache_is_damaged(server):
    assert not sources.is_present("toy")
    file = sources.fetch("toy") / "parts/a.csv"
    sources.fetch("toy")
    assert sources.is_present("toy")
    assert server.asked == ["/owner/repo/abc/a%20b.csv"]
    file.write_bytes(b"cut")
    sources.fetch("toy")
    assert (file.read_bytes(), len(server.asked)) == (CONTENT, 2)


@pytest.mark.parametrize(("status", "message"), [(200, "pinned checksum"), (404, "404")])
def test_a_bad_download_is_not_kept(server, tmp_path, status, message):
    server.status, server.content = status, b"something else"
    with pytest.raises(TameezError, match=message):
        sources.fetch("toy")
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_a_local_folder_is_checked_and_never_written_to(server, tmp_path, monkeypatch):
    file = tmp_path / "mine/toy/parts/a.csv"
    with pytest.raises(TameezError, match="is missing"):
        sources.fetch("toy", tmp_path / "mine")
    file.parent.mkdir(parents=True)
    file.write_bytes(b"edited")
    with pytest.raises(TameezError, match="pinned checksum"):
        sources.fetch("toy", tmp_path / "mine")
    assert file.read_bytes() == b"edited"
    file.write_bytes(CONTENT)
    monkeypatch.setenv("TAMEEZ_CORPORA", str(tmp_path / "mine"))
    assert (sources.fetch("toy"), server.asked) == (tmp_path / "mine/toy", [])


def test_every_file_is_pinned_to_a_commit_and_every_table_has_a_source():
    for source in sources.catalogue().values():
        for file in source.files:
            assert re.fullmatch(r"[^/]+/[^/]+/[0-9a-f]{40}/.+", file.origin)
            assert re.fullmatch("[0-9a-f]{64}", file.sha256)
    assert {corpus for corpus, _ in TABLES.values()} <= set(sources.catalogue())
