"""Timestamps: the limits of RFC 3339, section 5.7.

A second may be 60 at the end of any month in UTC. Which months have a leap second is
not checked, and none is generated.
"""

from calendar import monthrange

from abnfc.protocols import Node

_DAY = 24 * 60  # minutes


def _numbers(first: int, last: int) -> list[str]:
    return [f"{number:02}" for number in range(first, last + 1)]


def _last_day(date: str) -> int:
    # The calendar repeats every 400 years, and Python's has no year 0.
    return monthrange(2000 + int(date[:4]) % 400, int(date[5:7]))[1]


def _minutes(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:5])


def _utc_minutes(time: str) -> int:
    """From local midnight's date, so it may be negative or more than a day."""
    offset = 0 if time[-1] in "Zz" else int(f"{time[-6]}{_minutes(time[-5:])}")
    return _minutes(time) - offset


def _leaps_at_midnight(node: Node[str]) -> bool:
    time = node.text
    return time[6:8] != "60" or _utc_minutes(time) % _DAY == _DAY - 1


def _leaps_at_the_end_of_a_month(node: Node[str]) -> bool:
    date, time = node.text[:10], node.text[11:]
    if time[6:8] != "60":
        return True
    utc_day = int(date[8:]) + _utc_minutes(time) // _DAY
    return utc_day in (0, _last_day(date))


VALUES = {
    # The ends of the range, of Unix time, and each sort of leap year.
    "date-fullyear": ["0001", "1900", *_numbers(1969, 2039), "2100", "2400", "9999"],
    "date-month": _numbers(1, 12),
    "date-mday": _numbers(1, 31),
    "time-hour": _numbers(0, 23),
    "time-minute": _numbers(0, 59),
    "time-second": _numbers(0, 59),
}

CHECKS = {
    "date-month": lambda node: 1 <= int(node.text) <= 12,
    "date-mday": lambda node: 1 <= int(node.text) <= 31,
    "full-date": lambda node: int(node.text[8:]) <= _last_day(node.text),
    "time-hour": lambda node: int(node.text) <= 23,
    "time-minute": lambda node: int(node.text) <= 59,
    "time-second": lambda node: int(node.text) <= 60,
    "full-time": _leaps_at_midnight,
    "date-time": _leaps_at_the_end_of_a_month,
}
