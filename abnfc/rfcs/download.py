"""Download a file from the RFC Editor, whole or not at all."""

import json
import os
import re
import tempfile
import time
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
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.I)
_CUT = "the download was cut short"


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
    """The client's own retries would end with the headers, and miss a cut body."""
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
    """The client calls one within the body a failed connection."""
    return isinstance(failure, requests.Timeout) or "timed out" in str(failure)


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
    """One for all, as an RFC can lead to dozens of downloads from the same server."""
    session = requests.Session()
    session.max_redirects = _MAX_REDIRECTS
    session.headers["User-Agent"] = f"abnfc/{__version__}"
    return session


def _body(response: requests.Response, name: str) -> bytes:
    response.raw.enforce_content_length = True  # urllib3 1 does not by itself
    limit = MAX_ERRATA_SIZE if name.endswith(".json") else MAX_FILE_SIZE
    pieces = download_progress.get()(_pieces(response, limit), f"Fetching {name}")
    data = b"".join(pieces)
    # Where only the connection's end marks the body's, half a line is the one sign.
    is_framed = {"Content-Length", "Transfer-Encoding"} & {
        header.title() for header in response.headers
    }
    if name.endswith(".txt") and not is_framed and not data[-1:].isspace():
        raise _Transient(_CUT)
    return data


def _pieces(response: requests.Response, limit: int) -> Iterator[bytes]:
    size = 0
    for piece in response.iter_content(_PIECE):
        size += len(piece)
        if size > limit:
            raise _Unusable(f"it is too large: the limit is {limit >> 20} MB")
        yield piece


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
    else:  # it has its number, and not only in the name of a file that was not found
        number = target.stem.removeprefix("rfc").encode()
        has_number = re.search(rb"(?<!\d)%b(?!\d|\.txt)" % number, data)
        is_whole = bool(has_number) and not data.lstrip().startswith(b"<")
    if not is_whole:
        raise _Unusable(f"what the server sent is not {target.name}, or not all of it")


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
        for folder in target.parent.parent, target.parent:  # code is kept in the outer
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            draft.write_bytes(data)
            os.replace(draft, target)
    except OSError as failure:
        message = f"cannot keep the download: {failure.strerror}; see ABNFC_CACHE_DIR"
        raise refusal(Span(str(target)), message) from None
