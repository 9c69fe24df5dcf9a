"""`--fetch`, against a server that each test starts on loopback."""

import gzip
import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import abnfc
from abnfc.rfcs import download
from tests.shared_data import data_path

PAGE = b"<!DOCTYPE html><title>RFC 9001 is down for maintenance</title>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answers = self.server.answers.get(self.path) or [reply(b"", 404)]
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        answer(self)

    def log_message(self, *arguments):
        pass


def reply(body, status=200, **headers):
    """A header that is None is left out."""

    def answer(handler):
        handler.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body)

    return answer


@pytest.fixture
def server(folder, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(download, "PAUSE", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answers = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("ABNFC_RFC_URL", server.url)
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


@pytest.fixture
def text(text_of_rfc):
    return text_of_rfc(9001, 'greeting = "hi" 1*DIGIT').encode()


@pytest.fixture
def unused_port():
    """A port of the test's own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def kept():
    return sorted(path.name for path in Path("cache").rglob("*") if path.is_file())


def test_without_the_flag_nothing_is_asked(run, server, text):
    server.answers["/rfc/rfc9001.txt"] = [reply(text)]
    result = run("rules", "rfc9001")
    assert result.exit_code == 2 and "--fetch" in result.stderr
    assert server.asked == []


def test_what_is_cited_is_fetched_too_and_only_once(run, server, text_of_rfc):
    texts = {
        9001: text_of_rfc(9001, "pair = key\n\nkey is from [RFC901].", cites=[901]),
        901: text_of_rfc(901, "key = 1*ALPHA"),
    }
    for number, each in texts.items():
        server.answers[f"/rfc/rfc{number}.txt"] = [reply(each.encode())]
    result = run("rules", "rfc9001", "--fetch")
    assert result.exit_code == 0 and "Fetching rfc901.txt" in result.stderr
    assert "Fetching" not in result.stdout
    assert kept() == ["rfc9001.txt", "rfc901.txt"]
    server.asked.clear()
    assert run("rules", "rfc9001", "--fetch").stdout == result.stdout
    assert run("rules", "rfc9001").stdout == result.stdout
    assert server.asked == []


def test_a_folder_goes_before_a_download(run, server, text, publish):
    server.answers["/rfc/rfc9001.txt"] = [reply(text)]
    assert "greeting" in run("rules", "rfc9001", "--fetch").stdout
    publish(9001, 'farewell = "bye" 1*DIGIT')
    assert "farewell" in run("rules", "rfc9001", "--fetch").stdout


def test_in_python_and_with_nothing_kept(run, server, text, monkeypatch):
    server.answers["/rfc/rfc9001.txt"] = [reply(text)]
    monkeypatch.setenv("ABNFC_CACHE_DIR", "")
    assert abnfc.load("rfc9001", fetch=True).accepts("greeting", "hi1")
    assert os.listdir() == ["mirror"]


def test_xml_is_asked_for_where_there_is_no_text(run, server):
    xml = b'<rfc number="9001"><sourcecode type="abnf">a = "x"</sourcecode></rfc>'
    server.answers["/rfc/rfc9001.xml"] = [reply(xml)]
    assert run("rules", "rfc9001", "--fetch").exit_code == 0
    assert kept() == ["rfc9001.xml"]


def test_an_rfc_that_the_server_lacks(run, server):
    result = run("rules", "rfc0123", "--fetch")
    assert result.exit_code == 2 and "the server does not have it" in result.stderr
    assert server.asked == ["/rfc/rfc123.txt"]


def test_redirects_and_compression(run, server, text):
    server.answers["/rfc/rfc9001.txt"] = [reply(b"", 301, Location="/moved")]
    server.answers["/moved"] = [reply(gzip.compress(text), Content_Encoding="gzip")]
    assert run("rules", "rfc9001", "--fetch").exit_code == 0
    assert Path("cache/rfcs/rfc9001.txt").read_bytes() == text


def test_a_busy_server_and_a_cut_download_are_tried_again(run, server, text):
    cut = reply(text[:90], Content_Length=len(text))
    server.answers["/rfc/rfc9001.txt"] = [reply(b"", 503), cut, reply(text)]
    assert run("rules", "rfc9001", "--fetch").exit_code == 0
    assert Path("cache/rfcs/rfc9001.txt").read_bytes() == text


@pytest.mark.parametrize("number", [570, 674, 701])
def test_early_rfcs_with_unusual_heads_are_kept(run, server, number):
    text = gzip.decompress(data_path(f"rfcs-more/rfc{number}.txt.gz").read_bytes())
    server.answers[f"/rfc/rfc{number}.txt"] = [reply(text)]
    assert "cannot download" not in run("rules", f"rfc{number}", "--fetch").stderr
    assert Path(f"cache/rfcs/rfc{number}.txt").read_bytes() == text


def test_a_notice_is_not_taken_for_an_early_rfc(run, server):
    server.answers["/rfc/rfc701.txt"] = [reply(b"Not found\n")]
    assert "is not rfc701.txt" in run("rules", "rfc701", "--fetch").stderr
    assert kept() == []


START = b"Request for Comments: 9001\n\n   a = 1*DIG"
PACKED = gzip.compress(START + b"IT\n\n   b = a a\n")
CHUNKED = {"Transfer_Encoding": "chunked", "Content_Length": None}
BAD_ANSWERS = {
    "busy": (reply(b"", 503, Retry_After="9999"), "answered 503", 3),
    "forbidden": (reply(b"", 403), "answered 403", 1),
    "cut": (reply(START + b"\n", Content_Length=9000), "cut short", 3),
    "cut chunk": (reply(b"ff\r\n" + START, **CHUNKED), "cut short", 3),
    "cut without a length": (reply(START, Content_Length=None), "cut short", 3),
    "cut gzip": (reply(PACKED[:-12], Content_Encoding="gzip"), "cut short", 3),
    "cut gzip without a length": (
        reply(PACKED[:-4], Content_Encoding="gzip", Content_Length=None),
        "cut short",
        3,
    ),
    "not gzip": (reply(START, Content_Encoding="gzip"), "cannot be unpacked", 1),
    "error in XML": (reply(b"<Error><Key>9001</Key></Error>\n"), "is not rfc9001", 1),
    "no answer": (lambda handler: None, "connection failed", 3),
    "empty": (reply(b""), "is not rfc9001.txt", 1),
    "another text": (reply(b"No such file: rfc9001.txt\n"), "is not rfc9001.txt", 1),
    "page": (reply(PAGE), "an HTML page", 1),
    "labelled page": (reply(START, Content_Type="text/html"), "an HTML page", 1),
    "loop": (reply(b"", 302, Location="/rfc/rfc9001.txt"), "10 redirects", 11),
    "huge": (
        reply(gzip.compress(START + bytes(9 << 20), 1), Content_Encoding="gzip"),
        "the limit is 8 MB",
        1,
    ),
}


@pytest.mark.parametrize("name", BAD_ANSWERS)
def test_a_bad_answer_is_an_error_and_is_not_kept(run, server, name):
    answer, message, requests = BAD_ANSWERS[name]
    server.answers["/rfc/rfc9001.txt"] = [answer]
    result = run("rules", "rfc9001", "--fetch")
    assert result.exit_code == 2
    assert "/rfc/rfc9001.txt: error: cannot download it" in result.stderr
    assert message in result.stderr
    assert (kept(), len(server.asked)) == ([], requests)


@pytest.mark.parametrize(
    "start", [lambda handler: None, reply(START, Content_Length=900)]
)
def test_a_server_that_falls_silent_times_out(run, server, monkeypatch, start):
    monkeypatch.setattr(download, "TIMEOUT", 0.2)
    over = threading.Event()
    server.answers["/rfc/rfc9001.txt"] = [lambda h: start(h) or over.wait()]
    result = run("rules", "rfc9001", "--fetch")
    over.set()
    assert result.exit_code == 2 and "timed out" in result.stderr
    assert kept() == []


def test_a_refused_connection_does_not_show_the_password(
    run, server, unused_port, monkeypatch
):
    monkeypatch.setenv("ABNFC_RFC_URL", f"http://me:secret@127.0.0.1:{unused_port}")
    result = run("rules", "rfc9001", "--fetch")
    assert result.exit_code == 2 and "the connection failed" in result.stderr
    assert "secret" not in result.output


def test_a_proxy_is_used(run, server, text, unused_port, monkeypatch):
    origin = f"http://127.0.0.1:{unused_port}"
    monkeypatch.setenv("ABNFC_RFC_URL", origin)
    monkeypatch.setenv("http_proxy", server.url)
    server.answers[f"{origin}/rfc/rfc9001.txt"] = [reply(text)]
    assert run("rules", "rfc9001", "--fetch").exit_code == 0


def test_an_address_that_is_not_http(run, server, monkeypatch):
    monkeypatch.setenv("ABNFC_RFC_URL", server.url.removeprefix("http://"))
    result = run("rules", "rfc9001", "--fetch")
    assert result.exit_code == 2 and "ABNFC_RFC_URL" in result.stderr


def errata(*ids):
    common = {"doc-id": "RFC9001", "errata_status_code": "Verified"}
    change = {"orig_text": "", "correct_text": 'greeting = "ho" 1*DIGIT'}
    listed = [{"errata_id": id, **common, **change} for id in ids]
    return reply(json.dumps(listed).encode())


def test_the_errata_are_fetched_anew_for_one_that_they_lack(run, server, text):
    server.answers["/rfc/rfc9001.txt"] = [reply(text)]
    server.answers["/errata.json"] = [errata("1"), errata("1", "2")]
    assert "1 (greeting)" in run("check", "rfc9001", "--fetch").output
    assert '"ho"' in run("extract", "rfc9001", "--fetch", "--errata", "2").stdout
    assert server.asked.count("/errata.json") == 2


def test_errata_that_cannot_be_had_stop_only_what_needs_them(run, server, text):
    server.answers["/rfc/rfc9001.txt"] = [reply(text)]
    server.answers["/errata.json"] = [reply(b'[{"errata_id": "1", "doc-')]
    for command in "check", "origins":
        result = run(command, "rfc9001", "--fetch")
        assert result.exit_code == 0 and "errata were not checked" in result.output
    assert server.asked.count("/errata.json") == 2
    assert run("check", "rfc9001", "--fetch", "--errata", "1").exit_code == 2
    assert kept() == ["rfc9001.txt"]
