"""Put users' text into Python source so that it stays text."""

import re
import textwrap

from abnfc.grammar.model import Ranges


def string(text: str) -> str:
    """In double quotes, unless that takes more escapes: as black would have it."""
    quote = "'" if text.count('"') > text.count("'") else '"'
    escaped = text.encode("unicode_escape").decode().replace(quote, "\\" + quote)
    return f"{quote}{escaped}{quote}"


def wrapped_string(text: str) -> list[str]:
    """Literals of a line each, to be written side by side."""
    lines, width = [""], 0
    for char in text:
        if width > 70:
            lines, width = [*lines, ""], 0
        lines[-1] += char
        width += len(ascii(char)) - 2
    return [string(line) for line in lines]


def wrapped_words(text: str) -> list[str]:
    """As `wrapped_string`, but each line ends at a space."""
    lines = textwrap.wrap(
        text,
        72,
        expand_tabs=False,
        replace_whitespace=False,
        drop_whitespace=False,
        break_on_hyphens=False,
    )
    return [string(line) for line in lines]


def docstring(text: str) -> str:
    """A triple-quoted literal that shows `text` as nearly as it can."""
    prefix = ""
    if (
        re.fullmatch(r"[ -~\n]*", text)
        and '"""' not in text
        and not text.endswith("\\")
    ):
        prefix = "r" if "\\" in text else ""
    else:
        lines = (line.encode("unicode_escape").decode() for line in text.split("\n"))
        text = re.sub('"(?="")', r'\\"', "\n".join(lines))
    if "\n" in text:
        return f'{prefix}"""\n{text}\n"""'
    return f'{prefix}"""{text}{" " * text.endswith(chr(34))}"""'


def is_plain(label: str) -> bool:
    """Whether a label fits in a comment, where no tool could read it as a directive."""
    return bool(re.fullmatch(r"[ -~]{1,40}", label)) and not re.search(
        r"[#;]\s*\w", label
    )


def characters(ranges: Ranges) -> str:
    """The arguments of `step.char` and `draw.char`."""
    specs = (chr(a) if a == b else f"{chr(a)}-{chr(b)}" for a, b in ranges)
    return ", ".join(map(string, specs))
