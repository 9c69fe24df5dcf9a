"""Dates in mail: RFC 5322, section 3.3, with the short years of section 4.3.

Most dates have several trees, by way of the obsolete rules. So the checks read only
the text, which lets them reject it for certain.
"""

import re
from calendar import monthrange, weekday
from itertools import takewhile

from abnfc.protocols import Node
from abnfc.testgen.semantics.bundled_modules import bundled_module

# fmt: off
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# fmt: on
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_DATE = re.compile(r"(?:([a-z]{3}),)?(\d+)([a-z]{3})(\d+)")
_TIME = re.compile(r"(\d\d):(\d\d)(?::(\d\d))?")
_DATED_FIELDS = {
    "date": "obs-orig-date",
    "resent-date": "obs-resent-date",
    "received": "obs-received",
}
_FIELD_END = re.compile(r"\r\n(?![ \t])")


def _bare(node: Node[str]) -> str:
    """In lower case, without comments and white space."""
    kept, depth = [], 0
    for token in re.findall(r"\\.|\S", node.text.lower(), re.DOTALL):
        depth += token == "("
        if not depth:
            kept.append(token)
        depth -= token == ")"
    return "".join(kept)


def _year(digits: str) -> int:
    if len(digits) < 4:
        return int(digits) + (2000 if len(digits) == 2 and digits < "50" else 1900)
    # The calendar repeats every 400 years, so the last four digits are enough.
    return int(digits[-4:]) + (10_000 if digits[:-4].strip("0") else 0)


def _is_date(text: str) -> bool:
    found = _DATE.fullmatch(text)
    assert found
    day, month, year = int(found[2]), _MONTHS.index(found[3]) + 1, _year(found[4])
    like_year = 2000 + year % 400
    return (
        year >= 1900
        and 1 <= day <= monthrange(like_year, month)[1]
        and found[1] in (None, _WEEKDAYS[weekday(like_year, month, day)])
    )


def _is_zone(text: str) -> bool:
    return not re.search(r"[+-]\d\d[6-9]\d$", text)


def _is_time(text: str) -> bool:
    found = _TIME.match(text)
    assert found
    hour, minute, second = map(int, found.groups("0"))
    return hour <= 23 and minute <= 59 and second <= 60 and _is_zone(text)


def _is_date_time(text: str) -> bool:
    hour = text.index(":") - 2
    return _is_date(text[:hour]) and _is_time(text[hour:])


def _is_date_field(node: Node[str]) -> bool:
    return _is_date_time(_bare(node).partition(":")[2])


def _has_real_dates(node: Node[str]) -> bool:
    """To RFC 5322's rules any field is an `optional-field`, so the profile finds the dates."""
    for field in takewhile(bool, _FIELD_END.split(node.text)):
        name = field.partition(":")[0].rstrip(" \t").lower()
        if name not in _DATED_FIELDS:
            continue
        mail = bundled_module("mail")
        try:
            tree = mail.parse(_DATED_FIELDS[name], field + "\r\n", keep=["date-time"])
        except mail.ParseError:
            if name == "received":
                continue  # the fault may lie outside its date
            return False
        if not all(_is_date_time(_bare(date)) for date in tree.children):
            return False
    return True


VALUES = {
    "year": [f" {year} " for year in (1900, *range(1969, 2040), 2100, 2400, 9999)],
}

CHECKS = {
    "day": lambda node: 1 <= int(_bare(node)) <= 31,
    "year": lambda node: _year(_bare(node)) >= 1900,
    "hour": lambda node: int(_bare(node)) <= 23,
    "minute": lambda node: int(_bare(node)) <= 59,
    "second": lambda node: int(_bare(node)) <= 60,
    "zone": lambda node: _is_zone(_bare(node)),
    "date": lambda node: _is_date(_bare(node)),
    "time-of-day": lambda node: _is_time(_bare(node)),
    "time": lambda node: _is_time(_bare(node)),
    "date-time": lambda node: _is_date_time(_bare(node)),
    "orig-date": _is_date_field,
    "resent-date": _is_date_field,
    "fields": _has_real_dates,
    "obs-fields": _has_real_dates,
    "message": _has_real_dates,
}
