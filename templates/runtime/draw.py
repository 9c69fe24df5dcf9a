"""A draw: one string in the making, kept within its limits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from math import floor
from typing import NamedTuple

from .choices import _Branch, _Calls, _ChoicePoint, _Specs
from .coverage import _Coverage
from .errors import _NO_LIMIT
from .styles import _Style
from .survey import _RuleEntries


class CannotGenerate(Exception):
    """No string can be made for the rule with these options."""


class _Shortcut:
    """What a rule's function does past the depth limit."""

    def __init__(
        self, script: list[str | _Specs | None], taken: set[_Branch], steps: int
    ) -> None:
        self.script = script  # strings, characters to draw, and None for each branch
        self.taken, self.steps = taken, steps


class _Settings(NamedTuple):
    """What the draws of one `Generator` have in common. Its docstring has the options."""

    entries: _RuleEntries
    style: _Style
    overrides: Mapping[object, Callable[[], str]]  # by _generate_* function
    coverage: _Coverage | None  # if draws are to prefer untaken branches
    taken_before: set[_Branch]  # by earlier draws
    shortcuts: Mapping[_ChoicePoint, _Shortcut | None] | None
    depth: int
    spread: int
    size: int | None
    vary_case: bool
    target_length: int  # choices that would go beyond this are not made
    max_length: int
    max_steps: int
    # In a grammar with constraints, a draw calls this in place of the start rule.
    draw_whole: Callable[[_Draw], _Calls] | None = None


class _Draw:
    """A `_Chooser` that leaves each choice to the style, until the string has to end.

    It has to end when rules nest too deeply, when a choice does not fit in the room that
    is left, or after many steps. Then it takes shortest branches and fewest rounds.

    A `stretch` above 1 makes for longer strings. `route` has choices made in advance.
    """

    def __init__(
        self,
        settings: _Settings,
        start: _ChoicePoint,
        stretch: float = 1,
        route: Mapping[_ChoicePoint, _Branch] | None = None,
    ) -> None:
        self.settings, self.start = settings, start
        self.style, self.coverage = settings.style, settings.coverage
        self.shortcuts = settings.shortcuts
        # A subclass may set this, to do some work around each rule's function.
        self.expand: Callable[[_ChoicePoint], _Calls] | None = None
        self.route = dict(route) if route else {}
        self.out: list[str] = []
        self.taken: set[_Branch] = set()
        self.memory: object = None  # belongs to `draw_whole`
        self.points = start.points  # of the rule that is being drawn
        # How much may be added to the shortest string that the choices so far allow.
        self.room = settings.target_length - start.length
        self.depth_left = int(settings.depth * stretch)
        self.spread = int(settings.spread * stretch)
        self.recursion_odds = 1 - 1 / stretch
        # Without this, a rule that calls itself often would always fill all the room.
        scale = settings.size or settings.depth + settings.spread + start.length // 8
        self.enough_steps = min(1024 + 64 * scale, settings.max_steps // 4)
        self.steps = 0

    def run(self) -> str:
        """Rules yield their callees to this loop, so deep nesting needs no recursion."""
        entries, overrides = self.settings.entries, self.settings.overrides
        callers: list[tuple[_Calls, dict[int, _ChoicePoint]]] = []
        whole = self.settings.draw_whole
        calls: _Calls = whole(self) if whole else iter([self.start.rule.produce])
        points, expand, shortcuts = self.points, self.expand, self.shortcuts
        self.check_limits()
        while True:
            for callee in calls:
                self.steps += 1
                if callee in overrides:
                    self.insert(overrides[callee](), entries[callee])
                    continue
                entry = entries[callee]
                if self.depth_left <= 0 and shortcuts is not None:
                    shortcut = shortcuts[entry]
                    if shortcut and self.steps + shortcut.steps <= self.enough_steps:
                        self.replay(shortcut)
                        continue
                self.points = entry.points
                self.depth_left -= 1
                if inner := expand(entry) if expand else entry.produce(self):
                    callers.append((calls, points))
                    calls, points = inner, entry.points
                    if self.steps > self.enough_steps:
                        self.check_limits()
                    break
                self.points = points
                self.depth_left += 1
            else:
                if not callers:
                    self.check_limits()
                    return "".join(self.out)
                calls, points = callers.pop()
                self.points = points
                self.depth_left += 1

    def replay(self, shortcut: _Shortcut, times: int = 1) -> None:
        """Write what the rule's function would, and use up the same random numbers."""
        random, char, out = self.style.random, self.style.char, self.out
        for item in shortcut.script * times:
            if item is None:
                random()
            else:
                out.append(item if isinstance(item, str) else char(item))
        if shortcut.taken:
            self.taken |= shortcut.taken
        self.steps += shortcut.steps * times

    def insert(self, text: str, entry: _ChoicePoint) -> None:
        """Write the whole text of a rule, in place of running its function."""
        self.out.append(text)
        self.room -= len(text) - entry.length
        self.check_limits()

    def check_limits(self) -> None:
        settings = self.settings
        if settings.target_length - self.room > settings.max_length:
            limit = f"max_output_len = {settings.max_length:,} characters"
        elif self.steps > settings.max_steps:
            limit = f"max_steps = {settings.max_steps:,} steps"
        else:
            if self.steps > self.enough_steps:
                self.depth_left = -_NO_LIMIT
            return
        raise CannotGenerate(f"cannot generate {self.start.rule.name} within {limit}")

    def branch(self, number: int, of: int) -> int:
        point, style = self.points[number], self.style
        branches = point.usable
        if (
            self.recursion_odds
            and point.recursive
            and style.random() < self.recursion_odds
        ):
            branches = point.recursive
        branch = style.branch(branches)
        if self.depth_left < 0 or branch.extra > self.room:
            branch = style.shortest(point)
        if self.coverage:
            branch = self._untaken(point) or branch
        if self.route:
            branch = self.route.pop(point, branch)
        self.taken.add(branch)
        self.room -= branch.extra
        return branch.number

    def _untaken(self, point: _ChoicePoint) -> _Branch | None:
        assert self.coverage
        for branch in point.usable:
            if branch not in self.coverage.taken and branch not in self.taken:
                return branch if branch.extra <= self.room else None
        return None

    def choose(self, number: int, *texts: str, any_case: bool = False) -> None:
        self.text(texts[self.branch(number, len(texts))], any_case)

    def option(self, number: int) -> bool:
        return self.branch(number, 2) == 1

    def repeat(self, number: int, low: int, high: int | None) -> Iterable[object]:
        """For speed, a loop over strings or over a shortcut is written here at once."""
        loop = self.points[number]
        count, part = self.rounds(loop), loop.only_part
        if not count or not part or self.shortcuts is None:
            return range(count)
        if loop.strings and self.depth_left >= 0 and self.room >= 0:
            if self.settings.taken_before.issuperset(part.usable):
                random, strings, out = self.style.random, loop.strings, self.out
                size = float(len(strings))
                for _ in range(count):
                    out.append(strings[floor(random() * size)])
                return ()
        elif self.depth_left <= 0 and part.kind == "entry":
            shortcut = self.shortcuts[part]
            if (
                shortcut
                and self.steps + count * (shortcut.steps + 1) <= self.enough_steps
            ):
                self.steps += count
                self.replay(shortcut, count)
                return ()
        return range(count)

    def rounds(self, loop: _ChoicePoint) -> int:
        extra, length = 0, loop.round_length
        if length is not None and self.depth_left >= 0 and self.room > 0:
            most = self.room // (length or 1)
            if loop.high is not None and loop.high - loop.low < most:
                most = loop.high - loop.low
            extra = self.style.extra_rounds(loop, self.spread, most)
            extra = min(extra, most)
        if self.route and self.route.pop(loop, None) is loop.branches[-1]:
            extra = max(extra, 1 - loop.low)
        self.room -= extra * (length or 0)
        self.steps += loop.low + extra
        if self.steps > self.enough_steps:
            self.check_limits()
        return loop.low + extra

    def text(self, text: str, any_case: bool = False) -> None:
        if any_case and self.settings.vary_case:
            text = self.style.spelling(text)
        self.out.append(text)

    def char(self, *specs: str) -> None:
        self.out.append(self.style.char(specs))

    def unknown(self, what: str) -> None:
        raise CannotGenerate(f"cannot generate {what}")
