"""Tell whether two definitions of a name say the same, however they are written."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from abnfc.grammar.automata import RecursiveRule, RuleAutomata
from abnfc.grammar.automaton_states import NoAutomaton
from abnfc.grammar.characters import SURROGATES, is_surrogate, without_surrogates
from abnfc.grammar.core_rules import CORE, OWS
from abnfc.grammar.model import Call, Chars, Expr, Unknown, with_leaves
from abnfc.grammar.shapes import shape
from abnfc.syntax import tree
from abnfc.syntax.lowering import Expand, either, lower, published_lists

# The branches of the rule with this key. None if the grammar has no such rule, and no
# branches if what the rule matches is not settled.
LookUp = Callable[[str], Sequence[tree.Node] | None]

_MAX_RECURSIVE = 20  # rules that are found to be recursive, one attempt each


def says_the_same(
    first: tree.Definition,
    other: tree.Definition,
    increments: Sequence[tree.Node] = (),
) -> bool:
    """Grouping, the order of alternatives and the spelling of `#` lists do not count.

    `increments` are alternatives that `=/` adds to both.
    """
    if first.errors or other.errors:
        return False
    ours, theirs = [*first.branches, *increments], [*other.branches, *increments]
    forms = published_lists(Call("ows"))
    return any(
        _meaning(ours, form) == _meaning(theirs, form)
        for form in (forms if has_list([*ours, *theirs]) else forms[:1])
    )


def matches_the_same(
    first: tree.Definition,
    other: tree.Definition,
    increments: Sequence[tree.Node],
    look_up: LookUp,
) -> bool:
    """Whether their automata are equal, which proves it. False may only mean no proof.

    A recursive rule, a borrowed one or prose is a symbol of its own in the automata.
    """
    if first.errors or other.errors:
        return False
    reader = _SymbolicReader(look_up)
    for _ in range(_MAX_RECURSIVE):
        automata = RuleAutomata(lambda key: reader.body(look_up(key) or ()))
        try:
            ours, theirs = (
                automata.of(reader.body([*each.branches, *increments]))
                for each in (first, other)
            )
        except RecursiveRule as failure:
            reader.symbol(failure.key)
        except NoAutomaton:
            break
        else:
            return ours == theirs
    return False


class _SymbolicReader:
    """Lowers rules with a surrogate, which no text holds, for each opaque part."""

    def __init__(self, look_up: LookUp) -> None:
        self.look_up = look_up
        self.symbols: dict[str, int] = {}

    def symbol(self, name: str) -> Expr:
        code = self.symbols.setdefault(name, SURROGATES.start + len(self.symbols))
        return Chars(((code, code),)) if code in SURROGATES else Unknown(name)

    def body(self, branches: Sequence[tree.Node]) -> Expr:
        ows = OWS if self.look_up("ows") is None else Call("ows")
        lowered = either(lower(each, _unresolved, ows) for each in branches)
        return with_leaves(lowered, self._leaf)

    def _leaf(self, leaf: Expr) -> Expr:
        if isinstance(leaf, Call):
            branches = self.look_up(leaf.key)
            if branches is None and leaf.key in CORE:
                return CORE[leaf.key].body
            is_open = branches and leaf.key not in self.symbols
            return leaf if is_open else self.symbol(leaf.key)
        if isinstance(leaf, Unknown) or is_surrogate(leaf):
            return self.symbol(repr(leaf))
        return without_surrogates(leaf)


def has_list(branches: Iterable[tree.Node]) -> bool:
    nodes = (node for branch in branches for node in tree.walk(branch))
    return any(isinstance(node, tree.Repeat) and node.is_list for node in nodes)


def _meaning(branches: list[tree.Node], expand: Expand) -> Hashable:
    lowered = (
        lower(each, _unresolved, Call("ows"), expand=expand) for each in branches
    )
    return shape(either(lowered))


def _unresolved(node: tree.Name | tree.Prose) -> Expr:
    return (
        Call(node.name.lower()) if isinstance(node, tree.Name) else Unknown(node.text)
    )
