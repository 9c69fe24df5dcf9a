"""Apply the catalogue of mutations, templates/runtime/mutations.py, to parse trees.

The catalogue is part of the runtime, because a module's own near misses use it too.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from importlib.util import module_from_spec, spec_from_file_location
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar

from abnfc._resources import folder
from abnfc.protocols import Node

__all__ = [
    "Mutation",
    "MutationSite",
    "RandomMutations",
    "any_of",
    "cuts_of",
    "described",
    "mutations",
    "nodes_by_rule",
]

_T = TypeVar("_T")

_MAX_SHOWN = 40
_SHORT = 12  # a longer node is not replaced whole if it is most of its text
_MAX_BORROWED = 40  # how much of another node is put into a text
_CHARACTERS = [*map(chr, range(0x20, 0x7F)), *"\0\t\n\x0b\r\x7f\x80\xa0\xe9"]


def _catalogue_file() -> dict[str, Any]:
    """By its path, since the runtime's package has another name once it is installed."""
    path = folder("templates") / "runtime" / "mutations.py"
    spec = spec_from_file_location("abnfc_mutation_catalogue", path)
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    return vars(module)


if TYPE_CHECKING:
    from runtime.mutations import _CATALOGUE
    from runtime.mutations import _Mutation as Mutation
    from runtime.mutations import _MutationSite as MutationSite
else:
    _CATALOGUE, Mutation, MutationSite = map(
        _catalogue_file().get, ["_CATALOGUE", "_Mutation", "_MutationSite"]
    )


def mutations(site: MutationSite, *kinds: str) -> list[Mutation]:
    """Those that the catalogue has for these kinds of site, and that change the text."""
    found = (m for kind in kinds for mutator in _CATALOGUE[kind] for m in mutator(site))
    return [m for m in dict.fromkeys(found) if m.new != site.text[m.start : m.end]]


def described(mutation: Mutation, part: str) -> str:
    """In words, given the name of the part that it changes."""
    new = mutation.new
    if len(new) == 1 and not " " <= new <= "~":
        shown = f"%x{ord(new):02X}"
    else:
        shown = json.dumps(new[:_MAX_SHOWN]) + "..." * (len(new) > _MAX_SHOWN)
    return mutation.what.format(part=part, new=shown)


def any_of(items: Sequence[_T], random: Random) -> _T:
    """`Random.choice` may differ between versions of Python."""
    return items[int(random.random() * len(items))]


def cuts_of(node: Node[str]) -> list[int]:
    """The offsets at which a node and its children start and end."""
    return sorted(
        {at for each in (node, *node.children) for at in (each.start, each.end)}
    )


def nodes_by_rule(tree: Node[str]) -> dict[str, list[Node[str]]]:
    groups: dict[str, list[Node[str]]] = {}
    todo = [tree]
    while todo:
        node = todo.pop()
        groups.setdefault(node.rule, []).append(node)
        todo += node.children
    return groups


class RandomMutations:
    """Chooses a site within a node, and a mutation for it. It needs no grammar."""

    def __init__(self, random: Random, near_miss: Callable[[Node[str]], str]) -> None:
        """`near_miss` gives a near miss of a node's rule, or else its text."""
        self._random, self._near_miss = random, near_miss
        self._borrowed: dict[str, str] = {}  # by rule, a text that was seen lately

    def borrow_from(self, nodes: Iterable[Node[str]]) -> None:
        self._borrowed |= {node.rule: node.text[:_MAX_BORROWED] for node in nodes}

    def within(self, text: str, node: Node[str]) -> Mutation | None:
        """Of the node, of a run of its children, or of one of its characters."""
        whole = MutationSite(text, node.start, node.end)
        is_small = node.end - node.start <= max(len(text) // 2, _SHORT)
        match self._any(["node", "run", "run", "character", "character", "character"]):
            case "node" if is_small and self._random.random() < 0.5:
                miss = self._near_miss(node)
                return whole.becomes(miss, "a near miss of {part}", 1)
            case "node":
                return self.at(whole, "whole")
            case "run":
                cuts = cuts_of(node)
                start, end = sorted(self._any(cuts) for _ in range(2))
                next_end = next((cut for cut in cuts if cut > end), end)
                other = self._any([*self._borrowed.values()])
                run = MutationSite(text, start, end, next_end, [other], rounds=[start])
                return self.at(run, self._any(["item", "item", "place", "loop"]))
        start = self._any(range(node.start, max(node.end, node.start + 1)))
        other = self._any(self._any([_CHARACTERS, text or _CHARACTERS]))
        char = MutationSite(text, start, start + 1, start + 2, [other])
        return self.at(char, self._any(["item", "place", "place", "string"]))

    def at(self, site: MutationSite, kind: str) -> Mutation | None:
        """Each mutator of the kind is as likely, and its mutations go by their rarity."""
        found = [*self._any(_CATALOGUE[kind])(site)]
        found.sort(key=lambda each: each.rarity * self._random.random())
        return found[0] if found else None

    def _any(self, items: Sequence[_T]) -> _T:
        return any_of(items, self._random)
