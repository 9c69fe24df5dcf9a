"""Tell what kind of document a file is."""

import re
from typing import Literal

from abnfc.syntax.source import RFC_TEXT

Format = Literal["text", "xml", "markdown", "html", "bikeshed", "rst", "asciidoc"]

_SUFFIXES: dict[str, Format | None] = {
    "abnf": None,
    "xml": "xml",
    "bs": "bikeshed",
    **dict.fromkeys(["md", "markdown", "mkd", "mdx"], "markdown"),
    **dict.fromkeys(["html", "htm", "xhtml"], "html"),
    **dict.fromkeys(["rst", "rest"], "rst"),
    **dict.fromkeys(["adoc", "asciidoc"], "asciidoc"),
}
# Content that no grammar has. The first that is found decides.
_SIGNS: list[tuple[Format, str]] = [
    ("bikeshed", r"""^<(?:pre|xmp) class=["']?metadata\b"""),
    ("html", r"\A\s*(?:<\?xml[^>]*>\s*)?<(?i:!DOCTYPE html|html[\s>])"),
    ("xml", r"\A\s*<(?:\?xml|\?rfc|!DOCTYPE|(?:!--(?s:.*?)<)?rfc[\s>])"),
    ("text", RFC_TEXT.pattern),
    ("markdown", r"^[ >]*(?:```+|~~~+) *(?i:abnf)"),
    ("rst", r"^ *\.\. (?:code|code-block|sourcecode|highlight):: *(?i:abnf)"),
    ("asciidoc", r"^\[(?:source(?:%\w+)*)?, *(?i:abnf)"),
]
# Signs that plain text may have too, for when there is no name to go by.
_LAST_SIGNS: list[tuple[Format, str]] = [
    ("html", r"^[^;\"\n]*</(?:pre|xmp)>"),
    ("rst", r"^ *\.\. [\w-]+::"),
    ("markdown", r"^(?:```|~~~[~ ]*\w*\n(?!\n))"),
    ("html", r"\A\s*<(?:!--|(?:h[1-6]|pre|xmp|p|div|section|body)[\s>](?!\s*:*=))"),
    ("asciidoc", r"\A= \w"),
    ("rst", r"^[^;\n]*::\n\n[ \t]"),
]


def document_format(file: str, text: str) -> Format | None:
    """By the file's name, or else by its content. None is a plain grammar."""
    suffix = file.lower().removesuffix(".gz").rpartition(".")[2]
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if suffix == "txt":
        return _by_signs(_SIGNS, text) or "text"
    return _by_signs(_SIGNS + _LAST_SIGNS, text)


def _by_signs(signs: list[tuple[Format, str]], text: str) -> Format | None:
    return next((f for f, sign in signs if re.search(sign, text, re.MULTILINE)), None)
