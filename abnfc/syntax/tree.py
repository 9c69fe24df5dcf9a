"""The syntax tree: a grammar as it was written. Equality ignores where."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum

from abnfc.diagnostics import Diagnostic, Span


@dataclass(frozen=True)
class _Located:
    span: Span = field(compare=False, repr=False)


@dataclass(frozen=True)
class Name(_Located):
    name: str


@dataclass(frozen=True)
class String(_Located):
    value: str
    sensitive: bool


@dataclass(frozen=True)
class Number(_Located):
    """`%x41.42`, or with `is_range` the two ends of `%x41-5A`."""

    base: str  # b, d or x
    values: tuple[int, ...]
    is_range: bool


class Form(Enum):
    """The forms of a constraint. `A` and `B` are expressions, and `N` is a rule."""

    EXCEPT = "<A except B>"
    OCTETS = "<N octets of A>"
    HEX_OCTETS = "<hex N octets of A>"
    SAME = "<same N>"
    SAME_IN_ANY_CASE = "<same N in any case>"
    UP_TO = "<A up to B>"
    IGNORING = "<A ignoring B>"


@dataclass(frozen=True)
class WrittenConstraint:
    form: Form
    operands: tuple["Node", ...]  # in the order in which they are written


@dataclass(frozen=True)
class Prose(_Located):
    text: str
    # If the text has the form of one. `walk` and `rebuilt` do not go into it.
    constraint: WrittenConstraint | None = field(
        default=None, compare=False, repr=False
    )


@dataclass(frozen=True)
class Group(_Located):
    body: "Node"
    optional: bool


@dataclass(frozen=True)
class Repeat(_Located):
    body: "Node"
    low: int
    high: int | None
    is_list: bool  # HTTP's `#`


@dataclass(frozen=True)
class Sequence(_Located):
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Choice(_Located):
    branches: tuple["Node", ...]


Node = Name | String | Number | Prose | Group | Repeat | Sequence | Choice


@dataclass(frozen=True)
class Definition(_Located):
    name: str
    incremental: bool
    branches: tuple[Node, ...]  # none after a syntax error
    # Errors stay with their rule, because an override may still replace it.
    errors: tuple[Diagnostic, ...] = ()
    warnings: tuple[Diagnostic, ...] = field(default=(), compare=False)  # of repairs
    # Its text, read as ABNF, would be an error or mean something else.
    rewritten: bool = field(default=False, compare=False)


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        match node:
            case Group(body=body) | Repeat(body=body):
                stack.append(body)
            case Sequence(items=parts) | Choice(branches=parts):
                stack.extend(reversed(parts))


def nodes_in(definition: Definition) -> Iterator[Node]:
    return (node for branch in definition.branches for node in walk(branch))


def names_in(definition: Definition) -> set[str]:
    """The names that a definition uses, as they are spelt."""
    return {node.name for node in nodes_in(definition) if isinstance(node, Name)}


def operand_names(prose: Prose) -> Iterator[Name]:
    """The names in a prose value that has the form of a constraint."""
    for operand in prose.constraint.operands if prose.constraint else ():
        for node in walk(operand):
            if isinstance(node, Name):
                yield node
            elif isinstance(node, Prose):
                yield from operand_names(node)


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """`node` with `change` applied to each name, terminal and prose value."""
    match node:
        case Group(body=body) | Repeat(body=body):
            return replace(node, body=rebuilt(body, change))
        case Sequence(items=items):
            return replace(node, items=tuple(rebuilt(i, change) for i in items))
        case Choice(branches=branches):
            return replace(node, branches=tuple(rebuilt(b, change) for b in branches))
    return change(node)


def placed(node: Node, span: Span) -> Node:
    """`node` as if all of it stood at `span`."""
    match node:
        case Group(body=body) | Repeat(body=body):
            node = replace(node, body=placed(body, span))
        case Sequence(items=items):
            node = replace(node, items=tuple(placed(each, span) for each in items))
        case Choice(branches=branches):
            node = replace(node, branches=tuple(placed(b, span) for b in branches))
        case Prose(constraint=WrittenConstraint(form, operands)):
            operands = tuple(placed(each, span) for each in operands)
            node = replace(node, constraint=WrittenConstraint(form, operands))
    return replace(node, span=span)
