"""The RFC Editor's errata, and the rules in them."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from abnfc.diagnostics import Span, refusal
from abnfc.documents import line_shapes
from abnfc.rfcs import MAX_ERRATA_SIZE
from abnfc.rfcs.library import number_of
from abnfc.syntax.parser import parse
from abnfc.syntax.source import Block, Dialect, Source, numbered_lines
from abnfc.syntax.tree import Definition

# Reporters mark the lines that they change with a bar, and underline the change.
_CHANGE_BAR = re.compile(r"^\|(?=\s)", re.MULTILINE)
_UNDERLINE = re.compile(r"^[\s|]*[\^v]{1,200}[\s^]*$", re.MULTILINE)
_MAILED_EQUALS = re.compile(r"(?<=\s)=3D(?=[\s/])")  # left over from quoted-printable
_WORDS = re.compile(r"\s*[a-z]+(?: +[A-Za-z]+)+\s*")


class Erratum(NamedTuple):
    id: str
    rfc: int
    status: str
    original: str
    corrected: str

    @property
    def is_verified(self) -> bool:
        return self.status == "Verified"

    @property
    def title(self) -> str:
        """What messages call its text."""
        return f"erratum {self.id}"


def read(path: str) -> list[Erratum]:
    import gzip

    try:
        with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
            data = file.read(MAX_ERRATA_SIZE + 1)
        if len(data) > MAX_ERRATA_SIZE:
            limit = MAX_ERRATA_SIZE >> 20
            raise refusal(Span(path), f"too large: the limit is {limit} MB")
        return [
            Erratum(
                str(each["errata_id"]),
                number_of(each["doc-id"]) or 0,
                str(each["errata_status_code"]),
                str(each.get("orig_text") or ""),
                str(each.get("correct_text") or ""),
            )
            for each in json.loads(data)
        ]
    except OSError as failure:
        message = f"cannot read it: {failure.strerror or failure}"
    except (ValueError, KeyError, TypeError, EOFError, RecursionError):
        message = "this is not the RFC Editor's list of errata"
    raise refusal(Span(path), message)


def rules_in(title: str, text: str) -> list[Definition]:
    """The rules that stand among the sentences of an erratum's text."""
    text = _CHANGE_BAR.sub(" ", _UNDERLINE.sub("", text.replace("\r\n", "\n")))
    lines = numbered_lines(_MAILED_EQUALS.sub("=", text))
    known = {
        head[1].lower() for _, line in lines if (head := line_shapes.HEAD.match(line))
    }
    rules: list[list[tuple[int, str]]] = []
    is_open = after_gap = False
    for number, line in lines:
        if line_shapes.HEAD.match(line):
            rules.append([(number, line.lstrip())])
            is_open = True
        elif is_open and line.strip():
            is_open = _goes_on(rules[-1], line, after_gap, known)
            rules[-1] += [(number, f" {line}")] * is_open
        after_gap = not line.strip()
    blocks = [Block(rule) for rule in rules]
    return parse(Source(title, blocks, True, dialect=Dialect.AS_PUBLISHED)).definitions


def _goes_on(
    rule: Sequence[tuple[int, str]], line: str, after_gap: bool, known: set[str]
) -> bool:
    if line_shapes.is_comment(line) or line_shapes.code(line).startswith("/"):
        return True
    if (
        ";" in rule[-1][1]
        and _WORDS.fullmatch(line)
        and known.isdisjoint(line.lower().split())
    ):
        return False  # the comment has been wrapped
    is_unfinished = "".join(line_shapes.code(text) for _, text in rule).endswith(
        ("/", "=", "(")
    )
    return (is_unfinished or not after_gap) and not line_shapes.is_english(line, known)
