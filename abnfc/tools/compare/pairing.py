"""Which rule of a new grammar is which rule of the old one."""

from collections.abc import Callable, Hashable, Iterator, Mapping

from abnfc.check.model import Call, Expr, Rule, Unknown, walk, with_leaves
from abnfc.check.shapes import shape
from abnfc.tools.compare import is_included, proofs
from abnfc.tools.compare.edition import Edition

_MAX_STEPS = 20_000  # to prove that a rule was both renamed and rewritten
_STRANGER = ""  # the key of no rule


def paired(old: Edition, new: Edition) -> dict[str, str]:
    """New keys by old: namesakes, and of the other rules those that mean the same."""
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


def _alike(
    old: Edition,
    new: Edition,
    pairs: dict[str, str],
    old_mark: Callable[[Rule], Hashable],
    new_mark: Callable[[Rule], Hashable],
) -> Iterator[tuple[str, str]]:
    """Rules without a partner whose marks are equal; first those called in one place."""
    taken = set(pairs.values())
    gone = {k: old_mark(r) for k, r in old.grammar.rules.items() if k not in pairs}
    come = {k: new_mark(r) for k, r in new.grammar.rules.items() if k not in taken}
    for key, other in proofs.partners(old.grammar, new.grammar, pairs).items():
        if key in gone and other in come and gone[key] == come[other]:
            yield key, other
    by_mark: dict[Hashable, list[str]] = {}
    for other, mark in come.items():
        by_mark.setdefault(mark, []).append(other)
    for key, mark in gone.items():
        yield from ((key, other) for other in by_mark.get(mark, ()))


def _one_to_one(
    candidates: Iterator[tuple[str, str]],
    fits: Callable[[str, str], bool] = lambda key, other: True,
) -> dict[str, str]:
    found: dict[str, str] = {}
    taken: set[str] = set()
    for key, other in candidates:
        if key not in found and other not in taken and fits(key, other):
            found[key] = other
            taken.add(other)
    return found


def _moved(old: Edition, new: Edition, pairs: dict[str, str]) -> dict[str, str]:
    """Rules that keep their name but come from elsewhere, as under an override."""

    def name(rule: Rule) -> str:
        return rule.name.lower()

    return _one_to_one(_alike(old, new, pairs, name, name))


def _renamed(old: Edition, new: Edition, pairs: dict[str, str]) -> dict[str, str]:
    """Guess by the definitions without the strangers' names, then drop what is wrong."""
    taken = set(pairs.values())

    def old_mark(rule: Rule) -> Hashable:
        # Rules that are both `<see above>` may differ in just what their names tell.
        if any(isinstance(each, Unknown) for each in walk(rule.body)):
            return object()
        return _shape(rule, lambda key: pairs.get(key, _STRANGER))

    def new_mark(rule: Rule) -> Hashable:
        return _shape(rule, lambda key: key if key in taken else _STRANGER)

    guessed, kept = None, _one_to_one(_alike(old, new, pairs, old_mark, new_mark))
    while kept != guessed:
        guessed, names = kept, pairs | kept
        kept = {
            key: other
            for key, other in guessed.items()
            if reads_alike(old.grammar.rules[key], new.grammar.rules[other], names)
        }
    return kept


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

    candidates = _alike(old, new, pairs, least_length(old), least_length(new))
    return _one_to_one(candidates, is_same)
