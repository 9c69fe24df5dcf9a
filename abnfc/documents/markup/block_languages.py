"""What the language that a code block is marked with says about it."""

import re

_ABNF = re.compile(r"(?:text/|application/)?(?:x-)?abnf(?:[-_]?(?:rfc)?\d+)?")
# Marks that authors also put on ABNF, such as `abnf-example`, `nohighlight` or a typo.
_VAGUE = re.compile(
    r"|abnf[^a-z].*|(?:text/)?plain|plaintext|text|txt|none|no-?highlight|default|raw"
    r"|inline|ascii-art|drawing|code|e?bnf|grammar|syntax|abfn|anbf|banf"
)


def is_abnf(language: str) -> bool:
    """Whether the mark means ABNF, as `abnf9110` does and `abnfc-output` does not."""
    return bool(_ABNF.fullmatch(_name(language)))


def is_unmarked(language: str) -> bool:
    """Whether the mark, if there is one, leaves open that the block is ABNF."""
    return bool(_VAGUE.fullmatch(_name(language))) and not is_abnf(language)


def of_file(name: str) -> str:
    """The language of a block that has no mark but includes this file."""
    suffix = name.rpartition(".")[2].lower()
    return suffix if suffix in ("abnf", "svg", "png", "jpg", "gif", "pdf") else ""


def _name(language: str) -> str:
    """The language's name alone, from a mark such as `abnf title="URI"` or `abnf{2,3}`."""
    name = re.split(r"[\s,;:{}=]", language.strip().lower(), maxsplit=1)[0]
    return name.removeprefix("language-")
