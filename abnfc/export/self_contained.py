"""A checked grammar as one grammar file that needs nothing else."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from abnfc._showing import masked
from abnfc.compile.licences import licence_lines
from abnfc.diagnostics import Span
from abnfc.grammar.core_rules import CORE
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Constraint,
    Counted,
    Expr,
    Grammar,
    Ignoring,
    Repetition,
    Same,
    Text,
    Unknown,
    UpTo,
)
from abnfc.link import CheckedGrammar
from abnfc.syntax import printer, tree
from abnfc.syntax.parser import parse
from abnfc.syntax.source import plain

_NOWHERE = Span("")
_WIDTH = 76


def pinned(checked: CheckedGrammar, command: str) -> str:
    """The text of a file with every rule in use. Lists and exceptions are written out."""
    writer = _GrammarWriter(checked.narrowed)
    lines = [f"; Made by: {masked(command)}", *_sources(checked)]
    for origin, rules in groupby(_by_origin(checked.narrowed), lambda pair: pair[0]):
        lines += ["", f"; From {origin}", ""] if origin else [""]
        lines += [writer.rule(key) for _, key in rules]
    return "\n".join(lines) + "\n"


def _sources(checked: CheckedGrammar) -> Iterator[str]:
    for document in checked.documents:
        yield from (";", f"; {document.name}", f";   sha256 {document.sha256}")
        yield from (
            f";   {line}" for line in textwrap.wrap(document.notice, _WIDTH - 4)
        )
    yield from (f"; {line}".rstrip() for line in licence_lines(checked.documents))


def _by_origin(grammar: Grammar) -> list[tuple[str, str]]:
    pairs = [(rule.origin or "", key) for key, rule in grammar.rules.items()]
    return sorted(pairs, key=lambda pair: pair[0])


class _GrammarWriter:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.names = grammar, _flat_names(grammar)
        self.taken = {name.lower() for name in self.names.values()}
        self.is_in_prose = False  # where a string cannot hold an angle bracket

    def rule(self, key: str) -> str:
        node = self.node(self.grammar.rules[key].body)
        branches = node.branches if isinstance(node, tree.Choice) else (node,)
        return printer.rule(self.names[key], branches)

    def node(self, expr: Expr) -> tree.Node:
        match expr:
            case Call(key):
                return tree.Name(_NOWHERE, self.names[key])
            case Unknown(label) if self.is_in_prose:  # a value that is no character
                return tree.Name(_NOWHERE, label)
            case Unknown(label):
                return _unknown(label)
            case Chars() | Text():
                return self.terminal(expr)
            case Alternation(branches):
                return _choice([self.node(branch) for branch in branches])
            case Concatenation(items):
                nodes = [self.node(item) for item in items]
                flat = (n for each in nodes for n in _items(each))
                return tree.Sequence(_NOWHERE, tuple(flat))
            case Repetition(body, 0, 1):
                return tree.Group(_NOWHERE, self.node(body), True)
            case Repetition(body, low, high):
                inner = self.node(body)
                if isinstance(inner, tree.Choice | tree.Sequence | tree.Repeat):
                    inner = tree.Group(_NOWHERE, inner, False)
                return tree.Repeat(_NOWHERE, inner, low, high, False)
            case Same() if self.is_in_prose:
                return tree.Name(_NOWHERE, self.constraint(expr))
        self.is_in_prose = True
        text = self.constraint(expr)
        self.is_in_prose = False
        return tree.Prose(_NOWHERE, text)

    def constraint(self, expr: Constraint) -> str:
        """The text of a constraint, without its angle brackets."""
        match expr:
            case Counted(count, base, body):
                words = f"{self.names[count]} octets of {self.text(body)}"
                return f"hex {words}" if base == 16 else words
            case Same(key, fold):
                return f"same {self.names[key]}{' in any case' * fold}"
            case UpTo(body, delimiter):
                return f"{self.text(body)} up to {self.text(delimiter)}"
            case Ignoring(body, ignored):
                return f"{self.text(body)} ignoring {self.text(ignored)}"

    def text(self, expr: Expr) -> str:
        return printer.element(self.node(expr))

    def terminal(self, expr: Chars | Text) -> tree.Node:
        """A terminal as ABNF. A core rule keeps its name, unless the file redefines that."""
        key = expr.label.lower()
        if key in CORE and key not in self.taken:
            return tree.Name(_NOWHERE, expr.label)
        if isinstance(expr, Chars):
            return _choice([_range(low, high) for low, high in expr.ranges])
        quotable = "[ !#-;=?-~]" if self.is_in_prose else "[ !#-~]"
        is_quotable = re.fullmatch(f"{quotable}*", expr.value)
        if is_quotable and not re.match("%[bdx]", expr.label):
            return tree.String(_NOWHERE, expr.value, not expr.fold and bool(expr.value))
        if expr.fold:  # with a character that cannot stand between quotation marks
            pieces = re.findall(f"{quotable}+|.", expr.value, re.DOTALL)
            texts = (Text(piece, bool(re.match(quotable, piece))) for piece in pieces)
            return tree.Sequence(_NOWHERE, tuple(map(self.terminal, texts)))
        return tree.Number(_NOWHERE, "x", tuple(map(ord, expr.value)), False)


def _flat_names(grammar: Grammar) -> dict[str, str]:
    """A borrowed rule keeps its name unless that would hide another rule."""
    counts = Counter([*(rule.name.lower() for rule in grammar.rules.values()), *CORE])
    names = {}
    for key, rule in grammar.rules.items():
        name = rule.name
        if rule.origin and counts[name.lower()] > 1:
            name = f"{rule.origin}-{name}"
            while counts[name.lower()] or not name[0].isalpha():
                name = f"from-{name}"
            counts[name.lower()] += 1
        names[key] = name
    return names


def _unknown(label: str) -> tree.Node:
    """Prose that is read back as an unknown, whichever rules the file has."""
    text = label[1:-1] if label.startswith("<") else f"unknown: {label}"
    text = text.replace('<">', "DQUOTE").replace('">"', "%x3E").replace('"<"', "%x3C")
    text = text.replace("<", "(").replace(">", ")")
    match parse(plain("", f"rule = <{text}>")).definitions[0].branches:
        case [tree.Prose(constraint=tree.WrittenConstraint())]:
            text = f"unknown: {text}"
    return tree.Prose(_NOWHERE, text)


def _range(low: int, high: int) -> tree.Node:
    return tree.Number(_NOWHERE, "x", (low, high) if low < high else (low,), low < high)


def _choice(nodes: list[tree.Node]) -> tree.Node:
    flat = [
        branch
        for each in nodes
        for branch in (each.branches if isinstance(each, tree.Choice) else [each])
    ]
    return flat[0] if len(flat) == 1 else tree.Choice(_NOWHERE, tuple(flat))


def _items(node: tree.Node) -> tuple[tree.Node, ...]:
    if isinstance(node, tree.Choice):
        return (tree.Group(_NOWHERE, node, False),)
    return node.items if isinstance(node, tree.Sequence) else (node,)
