"""HTTP/1.1: a body has the length that its message or its chunks declare.

RFC 9112, sections 3.2, 6 and 7.1, as they bind a sender. A character counts as one
octet. The `http` profile says how a message is framed, so the checks ask the profile.
What a recipient may put right for robustness is tolerated.
"""

import re
from collections.abc import Callable
from random import Random

from abnfc.protocols import Node
from abnfc.testgen.semantics.bundled_modules import bundled_module

_Generate = Callable[[str], str]

_FRAMING_FIELD = re.compile("content-length:|transfer-encoding:", re.IGNORECASE)
_NO_CONTENT = re.compile(r"HTTP/\d\.\d (1..|204|304)")
_LINE_END = re.compile(r"\r*\n")
_EMPTY_LINE = re.compile(r"\r*\n\r*\n")
_WORD = re.compile(r"[^ \t\v\f\r]+")
_CONTROL = re.compile(r"[\0-\x08\n-\x1f\x7f]")
# Some of these hold what a parser might take for the end of a chunk or of the body.
_CONTENTS = ["a", "hello", "a=1&b=2", "\r\n", "0\r\n\r\n", "\0", "a" * 26, "a" * 300]


def _follows(rule: str, text: str) -> bool:
    return bundled_module("http").accepts(rule, text)


def _is_one_chunk(node: Node[str], root: Node[str]) -> bool:
    """Within a body, the first chunk's node takes in the chunks that follow it."""
    return root.rule.lower() != "chunk" or _follows("chunk", node.text)


def _field_values(lines: list[str], name: str) -> list[str]:
    fields = (line.partition(":") for line in lines)
    return [value.strip(" \t") for key, _, value in fields if key.lower() == name]


def _is_framed(node: Node[str]) -> bool:
    """The fields that have no say in the framing are left out, and so not checked."""
    head, _, body = node.text.partition("\r\n\r\n")
    start_line, *lines = head.split("\r\n")
    if len(_field_values(lines, "content-length")) > 1:
        return False  # a sender writes its length once (RFC 9110, section 5.3)
    framing = [line for line in lines if _FRAMING_FIELD.match(line)]
    message = "\r\n".join([start_line, *framing, "", body])
    return _follows("HTTP-message", message) or _follows("head-response", message)


def _mended_start_line(line: str) -> str:
    """Sections 3 and 4: it may be read as words, with any white space around them."""
    words = _WORD.findall(line)
    is_response = bool(words) and words[0].startswith("HTTP/")
    return " ".join(words) + " " * (is_response and len(words) == 2)


def _mended_field_lines(lines: list[str]) -> list[str]:
    """Folds (sections 2.2 and 5.2), and controls in values (RFC 9110, section 5.5)."""
    unfolded: list[str] = []
    for line in lines:
        if not line.startswith((" ", "\t")):
            unfolded.append(line)
        elif unfolded:
            unfolded[-1] += line
    fields = (line.partition(":") for line in unfolded)
    return [name + colon + _CONTROL.sub(" ", value) for name, colon, value in fields]


def _with_one_length(lines: list[str]) -> list[str]:
    """A repeated length is one (section 6.3); a coding outranks it (section 6.1)."""
    others = [line for line in lines if not _field_values([line], "content-length")]
    if _field_values(lines, "transfer-encoding"):
        return others
    listed = ",".join(_field_values(lines, "content-length")).split(",")
    length, *differing = {each.strip(" \t") for each in listed}
    return lines if differing or not length else [*others, f"Content-Length: {length}"]


def _trailers_start(body: str) -> int | None:
    """Where the last chunk ends, if the chunks up to there are sound."""
    http, offset = bundled_module("http"), 0
    while ends := http.end_positions("chunk", body[offset:]):
        offset += min(ends)
    ends = http.end_positions("last-chunk", body[offset:])
    return offset + min(ends) if ends else None


def _mended_chunks(body: str) -> str:
    """Only the trailers are fields, whose lines may end in a bare LF."""
    if not (start := _trailers_start(body)):
        return body
    lines = _mended_field_lines(_LINE_END.split(body[start:]))
    return body[:start] + "\r\n".join(lines)


def _mended_message(text: str) -> str:
    """Section 2.2: a line may end in LF, and empty lines may come before a request."""
    if not (unpadded := text.lstrip("\r\n")).startswith("HTTP/"):
        text = unpadded
    head, *bodies = _EMPTY_LINE.split(text, 1)
    if not bodies:
        return text
    start_line, *lines = _LINE_END.split(head)
    lines = _with_one_length(_mended_field_lines(lines))
    is_coded = _field_values(lines, "transfer-encoding")
    body = _mended_chunks(bodies[0]) if is_coded else bodies[0]
    return "\r\n".join([_mended_start_line(start_line), *lines, "", body])


def _sized(random: Random, extensions: str = "") -> str:
    content = random.choice(_CONTENTS)
    size = format(len(content), random.choice(["x", "X", "04x"]))
    return f"{size}{extensions}\r\n{content}\r\n"


def _chunk(random: Random, generate: _Generate) -> str:
    return _sized(random, generate("chunk-ext") if random.random() > 0.7 else "")


def _message(random: Random, generate: _Generate) -> str:
    start_line = generate("start-line")
    fields = [generate("field-line") for _ in range(random.randrange(4))]
    lines = [field for field in fields if not _FRAMING_FIELD.match(field)]
    if not start_line.startswith("HTTP/"):
        lines.insert(0, "Host: example.com")
    framings = ["none", "length", *["chunks"] * ("HTTP/1.1" in start_line)]
    body = ""
    match "none" if _NO_CONTENT.match(start_line) else random.choice(framings):
        case "length":
            body = random.choice(["", *_CONTENTS])
            lines.append(f"Content-Length: {len(body)}")
        case "chunks":
            # HTTP-message does not call the rules for chunks, so they may be absent.
            chunks = [_sized(random) for _ in range(random.randrange(3))]
            body = "".join([*chunks, "0\r\n\r\n"])
            lines.append("Transfer-Encoding: chunked")
    return "\r\n".join([start_line, *lines, "", body])


VALUES = {
    "HTTP-message": _message,
    "HTTP-version": ["HTTP/1.1", "HTTP/1.0"],
    "status-code": ["100", "200", "204", "301", "304", "404", "500", "599"],
    "chunk": _chunk,
}

CHECKS = {
    "HTTP-message": _is_framed,
    "chunked-body": lambda node: _follows("chunked-body", node.text),
    "chunk": _is_one_chunk,
}

TOLERATED = {"HTTP-message": _mended_message, "chunked-body": _mended_chunks}
