"""Write out as ABNF the white space that a rule implies."""

from dataclasses import replace
from itertools import permutations

from abnfc.syntax.older.element_edges import (
    LEXICAL,
    EdgeKind,
    Edges,
    both,
    field_name,
    is_quote,
    then,
)
from abnfc.syntax.older.space_between import Gap, Policy
from abnfc.syntax.source import Notation
from abnfc.syntax.tree import (
    Choice,
    Definition,
    Group,
    Name,
    Node,
    Number,
    Prose,
    Repeat,
    Sequence,
    String,
)

SPACE_RULES: dict[Notation, str] = {
    "RFC 2616": "implied-LWS = 1*([%x0D.0A] (%x20 / %x09))",
    "RFC 822": """\
implied-CFWS = 1*([%x0D.0A] (%x20 / %x09) / implied-comment)
implied-comment = "(" *(%x00-0C / %x0E-27 / %x2A-5B / %x5D-7F / %x0D.0A (%x20 / %x09)
    / "\\" %x00-7F / implied-comment) ")"
""",
}
_DOUBT = "white space, which may not be allowed here"
# Writing out a repetition names its element twice, so each level doubles a rule's size.
_MAX_UNROLLING = 4


def spaced(definition: Definition, edges: Edges, policy: Policy) -> tuple[Node, ...]:
    if definition.name.lower() in LEXICAL:
        return definition.branches
    writer = _SpaceWriter(definition, edges, policy)
    return tuple(map(writer.written, definition.branches))


class _SpaceWriter:
    def __init__(self, rule: Definition, edges: Edges, policy: Policy) -> None:
        self.span, self.edges, self.policy = rule.span, edges, policy
        self.space = Name(rule.span, SPACE_RULES[policy.notation].split()[0])
        # If one alternative is a header field, then "cc" in lower case is a field too.
        self.has_fields = any(map(field_name, rule.branches))
        self.unrolling = 0

    def filler(self, gap: Gap) -> list[Node]:
        match gap:
            case Gap.DOUBTFUL:
                return [self.option([self.space, Prose(self.span, _DOUBT)])]
            case Gap.OPTIONAL:
                return [self.option([self.space])]
        return [self.space] if gap is Gap.REQUIRED else []

    def joined(self, items: list[Node]) -> Node:
        flat = [
            part
            for item in map(_unwrapped, items)
            for part in (item.items if isinstance(item, Sequence) else [item])
        ]
        return Sequence(self.span, tuple(flat)) if flat[1:] else flat[0]

    def option(self, items: list[Node]) -> Node:
        return Group(self.span, self.joined(items), True)

    def loop(self, items: list[Node], low: int, high: int | None) -> Node:
        body = Group(self.span, self.joined(items), False)
        return Repeat(self.span, body, low, high, False)

    def field(self, items: list[Node], count: int) -> Node:
        """A header field also has white space around its colon and at its end."""
        name, value = items[:count], items[count:]
        ends_line = value[1:] and self.edges.of(value[-1]) == both(EdgeKind.LINE_END)
        end = [value.pop()] if ends_line else []
        space = self.filler(Gap.OPTIONAL)
        if count == 2:
            blanks = Choice(self.span, (self.value(0x20), self.value(0x09)))
            name.insert(1, self.loop([blanks], 0, None))
        return self.joined([*name, *space, *self.sequence(value), *space, *end])

    def value(self, code: int) -> Node:
        return Number(self.span, "x", (code,), False)

    def written(self, node: Node) -> Node:
        match node:
            case Group(body=body):
                return replace(node, body=self.written(body))
            case Choice(branches=branches):
                return replace(node, branches=tuple(map(self.written, branches)))
            case Sequence(items=items):
                if count := field_name(node, any_case=self.has_fields):
                    return self.field(list(items), count)
                return self.joined(self.sequence(list(items)))
            case Repeat(high=0):
                return node
            case Repeat():
                return self.comma_list(node) if node.is_list else self.repeat(node)
        return node

    def sequence(self, items: list[Node]) -> list[Node]:
        """Add the gaps. The gap beside an optional element goes inside the option."""
        ends = [self.edges.of(item) for item in items]
        pivot = next((i for i, each in enumerate(ends) if not each.is_nullable), 0)
        result: list[Node] = []
        before = ends[pivot]
        for index in reversed(range(pivot)):
            gap = self.policy.gap(ends[index].last, before.first)
            result[:0] = self.with_gap(items[index], gap, is_before=False)
            before = then(ends[index], before)
        result.append(self.written(items[pivot]))
        in_quotes = is_quote(items[pivot])
        for item, after in zip(items[pivot + 1 :], ends[pivot + 1 :], strict=True):
            gap = Gap.NONE if in_quotes else self.policy.gap(before.last, after.first)
            result += self.with_gap(item, gap, is_before=True)
            before, in_quotes = then(before, after), in_quotes != is_quote(item)
        return result

    def with_gap(self, node: Node, gap: Gap, is_before: bool) -> list[Node]:
        def beside(inner: Node) -> list[Node]:
            if isinstance(inner, Choice):
                inner = Group(self.span, inner, False)
            filler = self.filler(gap)
            return [*filler, inner] if is_before else [inner, *filler]

        if gap is Gap.NONE:
            return [self.written(node)]
        match node:
            case Group(body=body, optional=True):
                return [self.option(beside(self.written(body)))]
            case Repeat(is_list=False) if self.gap_within(
                node
            ) is gap and not self.mixed(node):
                body = self.written(node.body)
                return [self.loop(beside(body), node.low, node.high)]
            case Repeat(low=0) if node.high != 0:
                return [self.option(beside(self.written(replace(node, low=1))))]
        if gap is Gap.REQUIRED and self.edges.of(node).is_nullable:
            return [self.option(beside(self.written(node)))]
        return beside(self.written(node))

    def gap_within(self, node: Repeat) -> Gap:
        ends = self.edges.of(node.body)
        return Gap.NONE if node.high == 1 else self.policy.gap(ends.last, ends.first)

    def repeat(self, node: Repeat) -> Node:
        """`1*x` is `x *(space x)`."""
        gap = self.gap_within(node)
        if gap is Gap.NONE:
            return replace(node, body=self.written(node.body))
        if mixed := self.mixed(node):
            return mixed
        self.unrolling += 1
        body = self.written(node.body)
        self.unrolling -= 1
        if self.unrolling >= _MAX_UNROLLING:
            return self.loop([*self.filler(Gap.DOUBTFUL), body], node.low, node.high)
        return self.unrolled(node, [body, self.more(node, [*self.filler(gap), body])])

    def mixed(self, node: Repeat) -> Node | None:
        """In `1*(product | comment)`, only two tokens in a row need white space."""
        for token, word in permutations(_repeated_names(node), 2):
            kinds = self.edges.of(token), self.edges.of(word)
            if (
                kinds == (both(EdgeKind.TOKEN), both(EdgeKind.WORD))
                and self.gap_within(node) is Gap.OPTIONAL
            ):
                space = self.filler(Gap.OPTIONAL)
                tokens = [token, self.loop([self.space, token], 0, None)]
                rest = [word, self.option([*space, *tokens])]
                starts = Choice(self.span, (self.joined(tokens), self.joined(rest)))
                first = Group(self.span, starts, False)
                return self.unrolled(node, [first, self.loop([*space, *rest], 0, None)])
        return None

    def comma_list(self, node: Repeat) -> Node:
        """Both notations allow empty elements, which do not count."""
        item, comma = self.written(node.body), String(self.span, ",", False)
        space = self.filler(Gap.OPTIONAL)
        leading = self.loop([comma, *space], 0, None)
        if node.low <= 1 and node.high is None:
            rest = [self.loop([*space, comma, self.option([*space, item])], 0, None)]
        else:
            commas = self.loop([*space, comma], 1, None)
            trailing = self.loop([*space, comma], 0, None)
            rest = [self.more(node, [commas, *space, item]), trailing]
        items = self.unrolled(node, [item, *rest])
        return Group(self.span, self.joined([leading, items]), False)

    def more(self, node: Repeat, items: list[Node]) -> Node:
        """The repetitions after the first."""
        return self.loop(items, max(node.low - 1, 0), node.high and node.high - 1)

    def unrolled(self, node: Repeat, items: list[Node]) -> Node:
        return Group(self.span, self.joined(items), optional=not node.low)


def _repeated_names(node: Repeat) -> tuple[Node, ...]:
    """The two names of `*(a | b)` or `1*(a | b)`."""
    match node.body:
        case Group(body=Choice(branches=[Name(), Name()]) as choice, optional=False):
            return choice.branches if node.low <= 1 and node.high is None else ()
    return ()


def _unwrapped(node: Node) -> Node:
    """Without parentheses that it does not need in a sequence."""
    match node:
        case Group(body=body, optional=False) if not isinstance(body, Choice):
            return body
    return node
