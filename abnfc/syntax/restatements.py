"""Tell whether two definitions of a name say the same, however they are written."""

from collections.abc import Hashable, Iterable, Sequence

from abnfc.grammar.model import Call, Expr, Unknown
from abnfc.grammar.shapes import shape
from abnfc.syntax import tree
from abnfc.syntax.lowering import Expand, either, lower, published_lists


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


def has_list(branches: Iterable[tree.Node]) -> bool:
    nodes = (node for branch in branches for node in tree.walk(branch))
    return any(isinstance(node, tree.Repeat) and node.is_list for node in nodes)


def _meaning(branches: list[tree.Node], expand: Expand) -> Hashable:
    def resolve(node: tree.Name | tree.Prose) -> Expr:
        if isinstance(node, tree.Name):
            return Call(node.name.lower())
        return Unknown(node.text)

    lowered = (lower(each, resolve, Call("ows"), expand=expand) for each in branches)
    return shape(either(lowered))
