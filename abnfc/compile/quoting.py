"""Put users' text into Python source so that it stays text."""

import re

from abnfc.check.model import Ranges


def string(text: str) -> str:
    return ascii(text)


def wrapped_string(text: str) -> list[str]:
    """Literals of a line each, to be written side by side."""
    lines, width = [""], 0
    for char in text:
        if width > 70:
            lines, width = [*lines, ""], 0
        lines[-1] += char
        width += len(ascii(char)) - 2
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


def condition(ranges: Ranges) -> str:
    """A test of `char`. The runtime relies on it using only ==, <= and `in`."""
    tests, singles = [], ""
    for low, high in ranges:
        if high - low > 2:
            tests.append(f"{string(chr(low))} <= char <= {string(chr(high))}")
        else:
            singles += "".join(map(chr, range(low, high + 1)))
    if singles:
        tests.append(f"char {'in' if singles[1:] else '=='} {string(singles)}")
    return " or ".join(tests)
