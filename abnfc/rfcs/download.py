"""Download a file from the RFC Editor, whole or not at all."""

import gzip
import io
import json
import os
import re
import tempfile
import time
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import requests

from abnfc._resources import MAX_FILE_SIZE
from abnfc._version import __version__
from abnfc.diagnostics import Span, refusal
from abnfc.rfcs import MAX_ERRATA_SIZE, download_progress

DEFAULT_URL = "https://www.rfc-editor.org"
TIMEOUT = 20.0  # seconds to connect, and between two pieces
PAUSE = 1.0  # seconds before the second try, and twice that before the third
_TRIES = 3
_BUSY = 429, 500, 502, 503, 504
_MAX_REDIRECTS = 10
_PIECE = 1 << 16
_LENGTH_HEADERS = "Content-Length", "Transfer-Encoding"
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.I)
_CUT = "the download was cut short"
_FIRST_WITH_TITLE_BLOCK = 1000  # an earlier RFC may never state its own number
_MAX_NOTICE_LINES = 20  # a server's "not found" is shorter than any RFC


class _Unusable(Exception):
    """What the server sent is not the file."""


class _Transient(_Unusable):
    """Another try may go better."""


def download(resource: str, target: Path) -> bool:
    """False if the server has no such file."""
    url = f"{(os.environ.get('ABNFC_RFC_URL') or DEFAULT_URL).rstrip('/')}/{resource}"
    try:
        data = _get_patiently(url, target.name)
        if data is None:
            return False
        _check(data, target)
    except (OSError, _Unusable, ValueError) as failure:
        where = re.sub(r"//[^/]*@", "//", url)  # without a password
        raise refusal(Span(where), f"cannot download it: {_why(failure)}") from None
    _keep(data, target)
    return True


def _get_patiently(url: str, name: str) -> bytes | None:
    """The retries of `requests` stop once the headers arrive, so they miss a cut body."""
    for attempt in range(1, _TRIES):
        try:
            return _get(url, name)
        except (
            _Transient,
            requests.ConnectionError,
            requests.exceptions.ChunkedEncodingError,
        ) as failure:
            if _is_time_out(failure):  # the user has waited long enough
                raise
            time.sleep(PAUSE * attempt)
    return _get(url, name)


def _is_time_out(failure: Exception) -> bool:
    """`requests` reports a time-out within the body as a failed connection."""
    cause = failure.__context__
    while cause and not isinstance(cause, TimeoutError):
        cause = cause.__context__
    return isinstance(failure, requests.Timeout) or bool(cause)


def _get(url: str, name: str) -> bytes | None:
    with _session().get(url, timeout=TIMEOUT, stream=True) as response:
        status = response.status_code
        if status in (404, 410):
            return None
        if status != 200:
            failure = _Transient if status in _BUSY else _Unusable
            raise failure(f"the server answered {status} {response.reason}")
        if "html" in response.headers.get("Content-Type", ""):
            raise _Unusable("the server sent an HTML page instead")
        return _body(response, name)


@cache
def _session() -> requests.Session:
    """Shared, because one RFC can lead to dozens of downloads from the same server."""
    session = requests.Session()
    session.max_redirects = _MAX_REDIRECTS
    session.headers["User-Agent"] = f"abnfc/{__version__}"
    session.headers["Accept-Encoding"] = "gzip"
    return session


def _body(response: requests.Response, name: str) -> bytes:
    response.raw.enforce_content_length = True  # urllib3 1 does not by itself
    # With this header urllib3 would unpack the body, and not notice an early end.
    encoding = response.raw.headers.pop("Content-Encoding", "identity").lower()
    limit = MAX_ERRATA_SIZE if name.endswith(".json") else MAX_FILE_SIZE
    pieces = download_progress.get()(_pieces(response, limit), f"Fetching {name}")
    data = b"".join(pieces)
    if encoding != "identity":
        return _unpacked(data, limit)
    # If only the closing of the connection ends the body, half a line is the only sign.
    has_length = any(h in response.headers for h in _LENGTH_HEADERS)
    if name.endswith(".txt") and not has_length and not data[-1:].isspace():
        raise _Transient(_CUT)
    return data


def _pieces(response: requests.Response, limit: int) -> Iterator[bytes]:
    size = 0
    for piece in response.iter_content(_PIECE):
        size += len(piece)
        _check_size(size, limit)
        yield piece


def _unpacked(packed: bytes, limit: int) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(limit + 1)
    except EOFError:
        raise _Transient(_CUT) from None
    except (gzip.BadGzipFile, zlib.error):
        raise _Unusable("what the server sent cannot be unpacked") from None
    _check_size(len(data), limit)
    return data


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise _Unusable(f"it is too large: the limit is {limit >> 20} MB")


def _check(data: bytes, target: Path) -> None:
    """A wrong file would be believed in every later run."""
    if _HTML.match(data):
        raise _Unusable("the server sent an HTML page instead")
    if target.suffix == ".json":
        try:
            is_whole = isinstance(json.loads(data), list)
        except (ValueError, RecursionError):
            is_whole = False
    elif target.suffix == ".xml":
        is_whole = b"</rfc>" in data
    else:
        is_whole = _is_text_of_rfc(data, int(target.stem.removeprefix("rfc")))
    if not is_whole:
        raise _Unusable(f"what the server sent is not {target.name}, or not all of it")


def _is_text_of_rfc(data: bytes, number: int) -> bool:
    """False for an error in XML, or for a notice such as "No such file: rfc9001.txt"."""
    if data.lstrip().startswith(b"<") and data.rstrip().endswith(b">"):
        return False
    if number < _FIRST_WITH_TITLE_BLOCK and data.count(b"\n") > _MAX_NOTICE_LINES:
        return bool(data.strip())
    return bool(re.search(rb"(?<!\d)%d(?!\d|\.txt)" % number, data))


def _why(failure: Exception) -> str:
    match failure:
        case requests.exceptions.ProxyError():
            return "the proxy could not be used"
        case requests.exceptions.SSLError():
            return "the server's certificate could not be verified"
        case requests.exceptions.ChunkedEncodingError():
            return _CUT
        case requests.TooManyRedirects():
            return f"more than {_MAX_REDIRECTS} redirects"
        case requests.Timeout() | requests.ConnectionError():
            if _is_time_out(failure):
                return f"it timed out after {TIMEOUT:g} seconds"
            return "the connection failed"
        case ValueError():
            return "that is not an HTTP address; see ABNFC_RFC_URL"
    return str(failure)


def _keep(data: bytes, target: Path) -> None:
    try:
        # The outer folder also holds compiled code, so it must be private too.
        for folder in target.parent.parent, target.parent:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            draft.write_bytes(data)
            os.replace(draft, target)
    except OSError as failure:
        message = f"cannot keep the download: {failure.strerror}; see ABNFC_CACHE_DIR"
        raise refusal(Span(str(target)), message) from None
