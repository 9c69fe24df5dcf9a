"""Constraints while drawing: counts, repeated texts, delimiters and ignored texts.

A counted stretch is drawn first, and then its count is rewritten to fit. A part that breaks
its constraint is drawn again. If that does not help, the whole string is drawn again.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from math import floor
from typing import NamedTuple

from .choices import _Branch, _Calls, _ChoicePoint, _Chooser, _Specs
from .draw import CannotGenerate, _Draw
from .generator import _verdict
from .mutations import _misspelt, _MutationSite, _Mutator, _other_before, _wrong_count
from .near_misses import _NotedDraw, _Opening
from .styles import _Style
from .survey import _DryRun

_DRAWS_OF_WHOLE = 100
_DRAWS_OF_PART = 18
_USUAL_STRETCH = 100  # times `spread`: the greatest count that is kept for variety


class _DrawnText:
    """The latest match of a rule that a constraint refers to."""

    def __init__(self, text: str, place: int, is_final: bool) -> None:
        self.text = text
        self.places = [place]  # in `out`: the match, and each copy of it
        self.is_final = is_final  # whether it may no longer be rewritten

    def number(self, base: int) -> int | None:
        digits = "[0-9]{1,40}" if base == 10 else "[0-9A-Fa-f]{1,40}"
        return int(self.text, base) if re.fullmatch(digits, self.text) else None


class _DrawnDelimiter(NamedTuple):
    """A delimiter that has to come next at this place in `out`."""

    place: int
    text: str
    pattern: re.Pattern[str]


class _DrawMemory:
    """What the constraints of one draw have to remember."""

    def __init__(self, has_overrides: bool) -> None:
        self.latest: dict[object, _DrawnText] = {}  # by _generate_* function
        self.delimiters: list[_DrawnDelimiter] = []
        self.nesting = 0  # how many stretches and remembered rules are open
        self.failure = ""  # why this string will not do
        # Constraints within constraints can disturb each other, and an override may
        # hide a rule that is remembered. Then the recognizer has the last word.
        self.is_unsure = has_overrides


class _DrawCheckpoint:
    """A state to which a draw can go back."""

    def __init__(self, draw: _Draw, memory: _DrawMemory) -> None:
        self.draw, self.memory = draw, memory
        self.start, self.room, self.steps = len(draw.out), draw.room, draw.steps
        self.taken, self.route = set(draw.taken), dict(draw.route)
        self.latest, self.delimiters = dict(memory.latest), len(memory.delimiters)
        self.notes = [(notes, len(notes)) for notes in _draw_notes(draw)]

    def text_since(self) -> str:
        return "".join(self.draw.out[self.start :])

    def restore(self) -> None:
        draw, memory = self.draw, self.memory
        del draw.out[self.start :], memory.delimiters[self.delimiters :]
        for notes, length in self.notes:
            del notes[length:]
        draw.room, draw.taken, draw.route = self.room, set(self.taken), dict(self.route)
        memory.latest = dict(self.latest)
        draw.coverage = None  # it would prefer the same branches again
        # Wasted steps count towards `max_steps`, but are no reason to end the string.
        wasted, self.steps = draw.steps - self.steps, draw.steps
        draw.enough_steps = min(
            draw.enough_steps + wasted, draw.settings.max_steps // 4
        )


class _DrawStretchStyle(_Style):
    """Wraps the style within a counted stretch. With `fills`, loops use up the room.

    Unless the string is to be octets, it keeps to ASCII where a range allows that, so that
    the count is also right for the string's UTF-8.
    """

    def __init__(self, outer: _Style, fills: bool) -> None:
        self.outer, self.fills = outer, fills
        self.random, self.top = outer.random, outer.top

    def branch(self, branches: list[_Branch]) -> _Branch:
        return self.outer.branch(branches)

    def shortest(self, point: _ChoicePoint) -> _Branch:
        return self.outer.shortest(point)

    def spelling(self, text: str) -> str:
        return self.outer.spelling(text)

    def extra_rounds(self, loop: _ChoicePoint, spread: int, most: int) -> int:
        if self.fills and self.random() < 0.75:
            return most
        return self.outer.extra_rounds(loop, spread, most)

    def char(self, specs: _Specs) -> str:
        char = self.outer.char(specs)
        if char.isascii() or self.top == 0xFF:
            return char
        narrow = [s[0] + "-" + min(s[-1], "\x7f") for s in specs if s[0].isascii()]
        return self.outer.char(tuple(narrow)) if narrow else char


def _draw_notes(draw: _Draw) -> list[list[range] | list[_Opening]]:
    return [draw.rule_spans, draw.openings] if isinstance(draw, _NotedDraw) else []


def _draw_note(draw: _Draw, mutator: _Mutator, site: _MutationSite) -> None:
    """Tell a draw for near misses how this constraint can be broken."""
    if isinstance(draw, _NotedDraw):
        draw.openings.append(_Opening(mutator, site))


def _draw_memory(draw: _Draw) -> _DrawMemory:
    if not isinstance(draw.memory, _DrawMemory):
        raise CannotGenerate  # a shortcut is being recorded, and cannot hold this
    draw.memory.is_unsure |= draw.memory.nesting > 0
    return draw.memory


def _draw_recalled(draw: _Draw, rule: object) -> _DrawnText | None:
    memory = _draw_memory(draw)
    if rule not in memory.latest:
        memory.failure = f"it needs an earlier {draw.settings.entries[rule].rule.name}"
    return memory.latest.get(rule)


def _draw_dry_run(draw: _Chooser, number: int) -> Iterator[object]:
    """To the survey, a constrained part is a loop of exactly one round."""
    assert isinstance(draw, _DryRun)
    draw.entry.draw_whole = _draw_whole
    return draw.repeat(number, 1, 1)


def _draw_whole(draw: _Draw) -> _Calls:
    """Call the start rule until its string keeps to all the constraints."""
    has_overrides, depth = bool(draw.settings.overrides), draw.depth_left
    checkpoint = _DrawCheckpoint(draw, _DrawMemory(has_overrides))
    for attempt in range(_DRAWS_OF_WHOLE):
        draw.memory = memory = _DrawMemory(has_overrides)
        draw.depth_left = depth + attempt // 4
        if attempt >= _DRAWS_OF_WHOLE // 2:
            # The constraints seem to forbid the branch that coverage asks for.
            draw.taken.update(draw.route.values())
            draw.route = {}
        yield draw.start.rule.produce
        _draw_missing_delimiters(draw, memory)
        if memory.is_unsure and not memory.failure:
            verdict = _verdict(draw.start.rule, "".join(draw.out))
            # An override may stand for an unknown, which leaves every verdict open.
            if verdict is False or (verdict is None and not has_overrides):
                memory.failure = "no string that was tried keeps to its constraints"
        if not memory.failure:
            return
        checkpoint.restore()
    raise CannotGenerate(f"cannot generate {draw.start.rule.name}: {memory.failure}")


def _draw_missing_delimiters(draw: _Draw, memory: _DrawMemory) -> None:
    """Add each delimiter that the grammar did not write; what follows may allow it."""
    text, offsets = "".join(draw.out), [0, *accumulate(map(len, draw.out))]
    draw.out.append("")
    for place, delimiter, pattern in memory.delimiters:
        if not pattern.match(text, offsets[place]):
            draw.out[place] = delimiter + draw.out[place]
            draw.room -= len(delimiter)
            memory.is_unsure = True


def _draw_remembered(draw: _Chooser, rule: object) -> _Calls:
    """Call a rule to which a constraint refers, and keep its text in one piece."""
    if not isinstance(draw, _Draw):
        yield rule
        return
    memory, place = _draw_memory(draw), len(draw.out)
    draw.out.append("")
    memory.nesting += 1
    yield rule
    memory.nesting -= 1
    text = "".join(draw.out[place:])
    draw.out[place:] = [text] + [""] * (len(draw.out) - place - 1)
    memory.latest[rule] = _DrawnText(text, place, rule in draw.settings.overrides)


def _draw_same(draw: _Chooser, rule: object, any_case: bool = False) -> None:
    """`<same N>`."""
    if isinstance(draw, _DryRun):
        draw.entry.draw_whole = _draw_whole
    elif isinstance(draw, _Draw) and (original := _draw_recalled(draw, rule)):
        original.places.append(place := len(draw.out))
        draw.text(original.text, any_case)
        draw.room -= len(original.text)
        _draw_note(draw, _misspelt, _MutationSite("", place, place + 1))


def _draw_counted(
    draw: _Chooser, number: int, rule: object, base: int = 10
) -> Iterator[object]:
    """`<N octets of A>`: a round for each attempt to draw A."""
    if not isinstance(draw, _Draw):
        yield from _draw_dry_run(draw, number)
        return
    memory, part = _draw_memory(draw), draw.points[number]
    if not (count := _draw_recalled(draw, rule)):
        return
    draw.rounds(part)
    checkpoint = _DrawCheckpoint(draw, memory)
    style, depth = draw.style, draw.depth_left
    for attempt in range(_DRAWS_OF_PART):
        goal = _draw_goal(draw, count, base, part.length, attempt)
        draw.style = _DrawStretchStyle(style, fills=goal is not None)
        if goal is not None:
            draw.room = goal - part.length
            draw.depth_left = max(depth, 0) + attempt
        memory.nesting += 1
        yield None
        memory.nesting -= 1
        length = len(checkpoint.text_since())
        draw.room = checkpoint.room - (length - part.length)
        draw.style, draw.depth_left = style, depth
        if memory.failure or _draw_count(draw, count, rule, base, length):
            count.is_final, place = True, count.places[0]
            site = _MutationSite("", place, place + 1, base=base)
            _draw_note(draw, _wrong_count, site)
            return
        checkpoint.restore()
    name = draw.settings.entries[rule].rule.name
    memory.failure = f"no {name} that was tried is the length of what it counts"


def _draw_goal(
    draw: _Draw, count: _DrawnText, base: int, least: int, attempt: int
) -> int | None:
    """The length at which to aim a counted stretch, or None to leave it free."""
    drawn = count.number(base)
    if drawn is not None and least <= drawn <= draw.settings.max_length:
        if count.is_final:
            return drawn
        if attempt:
            return min(drawn, least + 2 ** (attempt - 1))
        is_near = drawn - least <= min(draw.room, _USUAL_STRETCH * draw.spread)
        if is_near and draw.depth_left >= 0 and draw.style.random() > 2 / 3:
            return drawn
    return least + 2 ** min(attempt - 1, 8) if attempt else None


def _draw_count(
    draw: _Draw, count: _DrawnText, rule: object, base: int, length: int
) -> bool:
    """Make the count say this length. False if it is final, or its rule cannot say that."""
    if count.is_final or count.number(base) == length:
        return count.number(base) == length
    digits = draw.style.spelling(f"{length:x}") if base == 16 else str(length)
    for width in 0, len(count.text), len(digits) + 1:
        padded = digits.zfill(width)
        for text in dict.fromkeys([padded, padded.lower(), padded.upper()]):
            if _verdict(draw.settings.entries[rule].rule, text):
                # A copy may have been taken back, with the attempt that it was part of.
                places = [
                    p for p in count.places if draw.out[p : p + 1] == [count.text]
                ]
                _draw_memory(draw).is_unsure |= places != count.places
                for place in places:
                    draw.out[place] = text
                    draw.room -= len(text) - len(count.text)
                count.text = text
                return True
    return False


def _draw_up_to(
    draw: _Chooser, number: int, *delimiter: tuple[object, bool]
) -> Iterator[object]:
    """`<A up to B>`: a round for each attempt to draw A.

    Each piece of B is a string or a rule to repeat, and whether it may be in any case.
    """
    if not isinstance(draw, _Draw):
        yield from _draw_dry_run(draw, number)
        return
    memory, text, source = _draw_memory(draw), "", ""
    for piece, any_case in delimiter:
        if not isinstance(piece, str):
            if not (original := _draw_recalled(draw, piece)):
                return
            piece, original.is_final = original.text, True
        text += piece
        source += f"(?{'i' * any_case}:{re.escape(piece)})"
    pattern = re.compile(source, re.ASCII)
    draw.rounds(draw.points[number])
    checkpoint = _DrawCheckpoint(draw, memory)
    for attempt in range(_DRAWS_OF_PART):
        # A shorter part is less likely to hold the delimiter.
        withheld = draw.room - (draw.room >> attempt) if draw.room > 0 else 0
        draw.room -= withheld
        memory.nesting += 1
        yield None
        memory.nesting -= 1
        draw.room += withheld
        part = checkpoint.text_since()
        first = pattern.search(part + text)
        if memory.failure or (first and first.start() == len(part)):
            memory.delimiters.append(_DrawnDelimiter(len(draw.out), text, pattern))
            site = _MutationSite("", checkpoint.start, len(draw.out), others=[text])
            _draw_note(draw, _other_before, site)
            return
        checkpoint.restore()
    memory.failure = f"each part that was tried holds its delimiter {text!r}"


def _draw_ignoring(draw: _Chooser, number: int) -> Iterator[bool]:
    """`<A ignoring B>`: False to draw A, then True for each B that is to be put into it."""
    if not isinstance(draw, _Draw):
        yield from (False for _ in _draw_dry_run(draw, number))
        yield from (True for _ in draw.repeat(number + 1, 0, None))
        return
    _draw_memory(draw).is_unsure = True  # A may hold a B of its own
    out, start, insertions = draw.out, len(draw.out), draw.points[number + 1]
    draw.rounds(draw.points[number])
    yield False
    if insertions not in draw.route and draw.style.random() <= 0.5:
        return
    pieces = [place for place in range(start, len(out)) if out[place]]
    places = [place for place in pieces if out[place].isprintable()] or pieces
    for _ in range(draw.rounds(insertions)):
        end = len(out)
        yield True
        if places:
            place = places.pop(floor(draw.style.random() * len(places)))
            cut = 1 + floor(draw.style.random() * len(out[place]))
            out[place] = out[place][:cut] + "".join(out[end:]) + out[place][cut:]
            out[end:] = [""] * (len(out) - end)
