"""Which rule of a new grammar is which rule of the old one."""

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice

from abnfc.compare import is_included, proofs
from abnfc.compare.edition import Edition
from abnfc.grammar.model import Call, Expr, Rule, Unknown, walk, with_leaves
from abnfc.grammar.shapes import shape

_MAX_STEPS = 20_000  # to prove that a rule was both renamed and rewritten
_MAX_CANDIDATES = 50  # for the same, besides the rule that is called in its place
_STRANGER = ""  # the key of no rule


def paired(old: Edition, new: Edition) -> dict[str, str]:
    """Map old keys to new ones: by name, and for the remaining rules by meaning."""
    pairs = {key: key for key in old.calls if key in new.calls}
    pairs |= _moved(old, new, pairs)
    # A rule that was rewritten as well may show that its callers were only renamed.
    for find in _renamed, _renamed_and_rewritten, _renamed:
        pairs |= find(old, new, pairs)
    return pairs


def reads_alike(one: Rule, other: Rule, pairs: Mapping[str, str]) -> bool:
    """Whether two definitions differ only in notation and in the names of `pairs`."""
    return _shape(one, lambda key: pairs.get(key, _STRANGER)) == shape(other.body)


def _shape(rule: Rule, rename: Callable[[str], str]) -> Hashable:
    def renamed(leaf: Expr) -> Expr:
        return Call(rename(leaf.key)) if isinstance(leaf, Call) else leaf

    return shape(with_leaves(rule.body, renamed))


def _matched(
    old: Edition,
    new: Edition,
    pairs: dict[str, str],
    marks: tuple[Callable[[Rule], Hashable], Callable[[Rule], Hashable]],
    fits: Callable[[str, str], bool] = lambda key, other: True,
) -> dict[str, str]:
    """Pair unpaired rules with equal marks, first those called from the same place."""
    taken = set(pairs.values())
    gone = {k: marks[0](r) for k, r in old.grammar.rules.items() if k not in pairs}
    free: dict[Hashable, dict[str, None]] = {}
    for other, rule in new.grammar.rules.items():
        if other not in taken:
            free.setdefault(marks[1](rule), {})[other] = None
    in_place = proofs.partners(old.grammar, new.grammar, pairs)
    found: dict[str, str] = {}

    def take(key: str, candidates: Iterable[str]) -> None:
        for other in candidates:
            if fits(key, other):
                found[key] = other
                del free[gone[key]][other]
                return

    for key, mark in gone.items():
        if in_place.get(key) in free.get(mark, ()):
            take(key, [in_place[key]])
    for key, mark in gone.items():
        if key not in found:
            take(key, islice(free.get(mark, ()), _MAX_CANDIDATES))
    return found


def _moved(old: Edition, new: Edition, pairs: dict[str, str]) -> dict[str, str]:
    """Rules that keep their name but come from elsewhere, as under an override."""

    def name(rule: Rule) -> str:
        return rule.name.lower()

    return _matched(old, new, pairs, (name, name))


def _renamed(old: Edition, new: Edition, pairs: dict[str, str]) -> dict[str, str]:
    """Guess pairs by shape, ignoring unpaired names, and then drop the wrong guesses."""
    taken = set(pairs.values())

    def old_mark(rule: Rule) -> Hashable:
        # Two rules that both say `<see above>` may mean different things.
        if any(isinstance(each, Unknown) for each in walk(rule.body)):
            return object()
        return _shape(rule, lambda key: pairs.get(key, _STRANGER))

    def new_mark(rule: Rule) -> Hashable:
        return _shape(rule, lambda key: key if key in taken else _STRANGER)

    guessed = _matched(old, new, pairs, (old_mark, new_mark))
    names, callers = ChainMap(guessed, pairs), dict[str, list[str]]()
    for key in guessed:
        for callee in old.calls[key]:
            callers.setdefault(callee, []).append(key)
    doubted = list(guessed)
    for key in doubted:
        rule = old.grammar.rules[key]
        if key in guessed and not reads_alike(
            rule, new.grammar.rules[guessed[key]], names
        ):
            del guessed[key]
            doubted += callers.get(key, ())
    return guessed


def _renamed_and_rewritten(
    old: Edition, new: Edition, pairs: dict[str, str]
) -> dict[str, str]:
    def is_same(key: str, other: str) -> bool:
        a, b = old.side(key), new.side(other)
        return (
            key in old.texts
            and other in new.texts
            and a.verdict(new.texts[other]) is b.verdict(old.texts[key]) is True
            and is_included(a, b, _MAX_STEPS)
            and is_included(b, a, _MAX_STEPS)
        )

    def least_length(edition: Edition) -> Callable[[Rule], Hashable]:
        return lambda rule: edition.lengths.get(rule.key)

    return _matched(old, new, pairs, (least_length(old), least_length(new)), is_same)
