"""Download a file from the RFC Editor, whole or not at all."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from abnfc._resources import MAX_FILE_SIZE
from abnfc._version import __version__
from abnfc.diagnostics import Span, refusal
from abnfc.rfcs import MAX_ERRATA_SIZE, download_progress

DEFAULT_URL = "https://www.rfc-editor.org"
TIMEOUT = 20.0  # seconds to connect, and between two pieces
RETRY = Retry(
    total=2,
    backoff_factor=0.5,
    status_forcelist=(429, 500, 502, 503, 504),
    raise_on_status=False,
    respect_retry_after_header=False,  # a server could ask for hours
)
_MAX_REDIRECTS = 10
_PIECE = 1 << 16
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.I)


class _Unusable(Exception):
    """What the server sent is not the file."""


def download(resource: str, target: Path) -> bool:
    """False if the server has no such file."""
    url = f"{(os.environ.get('ABNFC_RFC_URL') or DEFAULT_URL).rstrip('/')}/{resource}"
    try:
        data = _get(url, target.name)
        if data is None:
            return False
        _check(data, target)
    except (requests.RequestException, _Unusable, ValueError) as failure:
        where = re.sub(r"//[^/]*@", "//", url)  # without a password
        raise refusal(Span(where), f"cannot download it: {_why(failure)}") from None
    _keep(data, target)
    return True


def _get(url: str, name: str) -> bytes | None:
    with requests.Session() as session:
        session.max_redirects = _MAX_REDIRECTS
        session.headers["User-Agent"] = f"abnfc/{__version__}"
        for scheme in "http://", "https://":
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        with session.get(url, timeout=TIMEOUT, stream=True) as response:
            if response.status_code in (404, 410):
                return None
            if response.status_code != 200:
                raise _Unusable(
                    f"the server answered {response.status_code} {response.reason}"
                )
            if "html" in response.headers.get("Content-Type", ""):
                raise _Unusable("the server sent an HTML page instead")
            limit = MAX_ERRATA_SIZE if name.endswith(".json") else MAX_FILE_SIZE
            pieces = _pieces(response, limit)
            return b"".join(download_progress.get()(pieces, f"Fetching {name}"))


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
    else:
        number = target.stem.removeprefix("rfc").encode()
        is_whole = number in data and not data.lstrip().startswith(b"<")
    if not is_whole:
        raise _Unusable(f"what the server sent is not {target.name}, or not all of it")


def _why(failure: Exception) -> str:
    match failure:
        case requests.exceptions.ProxyError():
            return "the proxy could not be used"
        case requests.exceptions.SSLError():
            return "the server's certificate could not be verified"
        case requests.exceptions.ChunkedEncodingError():
            return "the download was cut short"
        case requests.TooManyRedirects():
            return f"more than {_MAX_REDIRECTS} redirects"
        case requests.Timeout() | requests.ConnectionError():
            if "timed out" in str(failure):
                return f"it timed out after {TIMEOUT:g} seconds"
            return "the connection failed"
        case ValueError():
            return "that is not an HTTP address; see ABNFC_RFC_URL"
    return str(failure)


def _keep(data: bytes, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            draft.write_bytes(data)
            os.replace(draft, target)
    except OSError as failure:
        message = f"cannot keep the download: {failure.strerror}; see ABNFC_CACHE_DIR"
        raise refusal(Span(str(target)), message) from None
