"""Near misses of a given text, made by editing it along its tree.

A module's own near misses start from a text of their choosing, which may fail a check
or be one that a subject refuses anyway.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from abnfc import styles
from abnfc.protocols import Node
from abnfc.testgen.semantics.violations import nodes_of

if TYPE_CHECKING:
    from abnfc.testgen.semantics.specification import Specification

_T = TypeVar("_T")

_TRIES = 24
_SHORT = 12  # a node of this length is never "most of the text"
_LONG = 200  # the tree of a longer text is slow, and is made only for an aimed slip
_PART = 40  # how much of another node is added
_FAR = 128  # how far from a number its first forbidden neighbour is looked for
_NUMBER = re.compile("[0-9]{1,30}")
# What `lower`, `upper` or a regular expression that ignores case takes for ASCII.
_CASE_TWINS = {"i": "\u0130\u0131", "k": "\u212a", "s": "\u017f"}
_HAS_TWIN = re.compile("[IKSiks]")
_STRAYS = [*map(chr, range(0x20, 0x7F)), *"\0\t\n\x0b\r\x7f\x80\xa0\xe9"]


class NearMiss(NamedTuple):
    text: str
    slip: str  # what was done, in words
    rule: str  # where


def padded(text: str) -> list[str]:
    """What `$` in a regular expression, or stripping the input, lets through."""
    return [text + "\n", text + " ", " " + text]


@dataclass(frozen=True)
class _Site:
    """Where a slip is made: a node, and one character of it."""

    start_rule: str
    text: str
    node: Node[str]
    offset: int

    @property
    def char(self) -> str:
        return self.text[self.offset : self.offset + 1]

    def with_node(self, new: str) -> str:
        return self.text[: self.node.start] + new + self.text[self.node.end :]

    def with_char(self, new: str) -> str:
        return self.text[: self.offset] + new + self.text[self.offset + 1 :]


class Slips:
    def __init__(
        self, specification: "Specification", random: Random, options: Mapping[str, Any]
    ) -> None:
        self._specification, self._module = specification, specification.module
        self._random = random
        self._encoding = "latin-1" if options.get("octets") else "utf-8"
        self._max_length = options.get("max_output_len") or float("inf")
        options = {**options, "size": None, "coverage": False}
        self._miss = styles.generator(self._module, random, **options).near_miss
        options["overrides"] = None
        self._any_value = styles.generator(self._module, random, **options).generate
        self._parts: dict[str, str] = {}  # by rule, a short text that was seen lately
        self._barren: set[tuple[object, str]] = set()
        self._of_grammar: list[tuple[str, Callable[[_Site], str]]] = [
            ("left out", lambda site: site.with_node("")),
            ("repeated", self._repeated),
            ("parts swapped", self._swapped),
            ("replaced by a near miss", lambda site: self._drawn(self._miss, site)),
            ("one part left out", self._without_part),
            ("a part added", self._with_part),
            ("cut short", lambda site: site.text[: site.offset]),
            ("padded", lambda site: site.with_node(self._pick(padded(site.node.text)))),
            ("a character left out", lambda site: site.with_char("")),
            ("a character added", self._added),
            ("a character replaced", self._replaced),
            ("a look-alike character", self._look_alike),
            ("a letter that only folds to the right one", self._case_twin),
        ]
        self._of_checks: list[tuple[str, Callable[[_Site], str]]] = [
            ("a number out of range", self._out_of_range),
            ("another value", lambda site: self._drawn(self._any_value, site)),
            ("repeated", self._repeated),
        ]

    def near_miss(self, rule: str, text: str) -> NearMiss | None:
        try:
            tree = self._specification.tree(rule, text)
        except self._module.Undecided:
            return None
        checks = self._specification.semantics.checks
        checked = [node for check in checks for node in nodes_of(tree, check.rule)]
        # A third aim to fail a check alone, for the first half of their tries.
        aimed = _TRIES // 2 if checked and self._random.random() < 1 / 3 else 0
        everywhere = _by_rule(tree)
        self._parts |= {nodes[0].rule: nodes[0].text[:_PART] for nodes in everywhere}
        for attempt in range(_TRIES):
            at_check = attempt < aimed
            nodes = _by_rule(self._pick(checked)) if at_check else everywhere
            node = self._pick(self._pick(nodes))
            offset = self._pick(range(node.start, max(node.end, node.start + 1)))
            slip, make = self._pick(self._of_checks if at_check else self._of_grammar)
            try:
                slipped = make(_Site(rule, text, node, offset))
                if slipped == text or not self._can_send(slipped):
                    continue
                is_checked = (at_check or len(text) <= _LONG) and any(
                    each.start <= offset <= each.end for each in checked
                )
                if not self._module.accepts(rule, slipped):
                    is_miss = not at_check
                else:
                    is_miss = is_checked and self._fails_only_a_check(rule, slipped)
                if is_miss:
                    return NearMiss(slipped, slip, node.rule)
            except self._module.Undecided:
                # Most likely the text has several trees. Trees are slow, and no other
                # slip at a check would fare better.
                aimed, checked = 0, []
        return None

    def _can_send(self, text: str) -> bool:
        try:
            text.encode(self._encoding)
        except UnicodeEncodeError:
            return False
        return len(text) <= self._max_length

    def _fails_only_a_check(self, rule: str, text: str) -> bool:
        return self._module.accepts(rule, text) and bool(
            self._specification.violation(rule, text)
        )

    def _pick(self, choices: Sequence[_T]) -> _T:
        return choices[int(self._random.random() * len(choices))]

    def _repeated(self, site: _Site) -> str:
        """Once or several times, perhaps with the separator before it."""
        node = site.node
        start = max(node.start - self._pick((0, 1)), 0)
        times = self._pick((1, 1, 1, 2, 8))
        return site.with_node(node.text + site.text[start : node.end] * times)

    def _swapped(self, site: _Site) -> str:
        children, text = site.node.children, site.text
        if len(children) < 2:
            return text
        index = self._pick(range(len(children) - 1))
        left, right = children[index : index + 2]
        middle = right.text + text[left.end : right.start] + left.text
        return text[: left.start] + middle + text[right.end :]

    def _without_part(self, site: _Site) -> str:
        """What lies before, between or after its children, with or without a child."""
        node = site.node
        ends = {
            end for each in (node, *node.children) for end in (each.start, each.end)
        }
        start, end = sorted(self._pick(sorted(ends)) for _ in range(2))
        return site.text[:start] + site.text[end:]

    def _with_part(self, site: _Site) -> str:
        """A node of an earlier text, next to this one."""
        part = self._parts[self._pick(list(self._parts))]
        return site.with_node(
            self._pick([part + site.node.text, site.node.text + part])
        )

    def _drawn(self, make: Callable[[str], str], site: _Site) -> str:
        """With the node made anew, unless it holds most of a longer text."""
        node = site.node
        if node.end - node.start > max(len(site.text) // 2, _SHORT):
            return site.text
        if (make, node.rule) not in self._barren:
            try:
                return site.with_node(make(node.rule))
            except (KeyError, self._module.CannotGenerate):
                self._barren.add((make, node.rule))
        return site.text

    def _added(self, site: _Site) -> str:
        new = self._pick(self._pick([_STRAYS, site.text or _STRAYS, "0"]))
        return site.with_char(self._pick([new + site.char, site.char + new]))

    def _replaced(self, site: _Site) -> str:
        return site.with_char(self._pick(self._pick([_STRAYS, site.text or _STRAYS])))

    def _look_alike(self, site: _Site) -> str:
        """The other case, the full-width form, or an Arabic-Indic digit."""
        char = site.char
        twins = [char.swapcase()]
        if "!" <= char <= "~":
            twins.append(chr(ord(char) - ord("!") + 0xFF01))
        if "0" <= char <= "9":
            twins.append(chr(0x660 + int(char)))
        return site.with_char(self._pick(twins))

    def _case_twin(self, site: _Site) -> str:
        """The next letter that has a third case outside ASCII, in that case."""
        text = site.text
        letter = _HAS_TWIN.search(text, site.offset) or _HAS_TWIN.search(text)
        if not letter:
            return text
        twin = self._pick(_CASE_TWINS[letter[0].lower()])
        return text[: letter.start()] + twin + text[letter.end() :]

    def _out_of_range(self, site: _Site) -> str:
        """Move a number to the nearest value that is forbidden, such as 31 September."""
        text = site.text
        numbers = list(_NUMBER.finditer(text, site.node.start, site.node.end))
        if not numbers:
            return text
        number = self._pick(numbers)
        value, width = int(number[0]), len(number[0])
        sign = self._pick((1, 1, -1))

        def moved(distance: int) -> str:
            new = f"{value + sign * distance:0{width}}"
            return text[: number.start()] + new + text[number.end() :]

        def is_forbidden(distance: int) -> bool:
            return self._fails_only_a_check(site.start_rule, moved(distance))

        # The far end keeps the number of digits, where there is room for that.
        room = value if sign < 0 else max(10**width - 1 - value, 1)
        allowed, forbidden = 0, min(room, _FAR)
        if not is_forbidden(forbidden):
            return text
        while forbidden - allowed > 1:
            middle = (allowed + forbidden) // 2
            if is_forbidden(middle):
                forbidden = middle
            else:
                allowed = middle
        return moved(forbidden)


def _by_rule(tree: Node[str]) -> list[list[Node[str]]]:
    """The nodes, grouped so that a rare rule is picked as often as a common one."""
    groups: dict[str, list[Node[str]]] = {}
    todo = [tree]
    while todo:
        node = todo.pop()
        groups.setdefault(node.rule, []).append(node)
        todo += node.children
    return list(groups.values())
