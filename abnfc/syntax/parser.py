"""Parse RFC 5234 with RFC 7405, and the liberties that published grammars take."""

import re
from collections.abc import Iterator, Set
from dataclasses import replace
from typing import NamedTuple

from abnfc.diagnostics import Diagnostic, GrammarError, Span, error, refusal, warning
from abnfc.syntax import constraint_forms, foreign_notation, repairs, terminals
from abnfc.syntax.excerpts import located
from abnfc.syntax.older import notations
from abnfc.syntax.older.implied_space import SPACE_RULES
from abnfc.syntax.source import Block, Dialect, Source, plain
from abnfc.syntax.tokens import PROSE_COMMENT, Token, rules, tokens
from abnfc.syntax.tree import (
    Choice,
    Definition,
    Group,
    Name,
    Node,
    Prose,
    Repeat,
    Sequence,
    walk,
)

MAX_NESTING = 64
# A list names its element twice, so each level doubles the size of a rule.
MAX_LIST_NESTING = 4
_STARTS_ELEMENT = ("name", "string", "number", "prose", "(", "[")
_MAX_SENTENCE = 1000
# What lies between white space, where the white space in a string does not count.
_SPACED = re.compile(r'(?:"[^"\n]*"|\S)+')
_BROKEN_OFF = re.compile(
    r"(?:,|\b(?:an?|and|as|by|except|for|from|in|is|match\w*|of|or|rule|that|the|to|with))$"
)


class Parsed(NamedTuple):
    definitions: list[Definition]
    diagnostics: list[Diagnostic]  # besides the errors that definitions hold


class _Liberties:
    """Departures from the standard, each kind reported once."""

    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.places: dict[tuple[str, str], list[Span]] = {}  # by kind and code

    def notation(self, span: Span, what: str, code: str = "non-standard") -> None:
        self.places.setdefault((what, code), []).append(span)

    def layout(self, span: Span, what: str) -> None:
        if self.strict:
            self.notation(span, what)

    def add(self, other: "_Liberties") -> None:
        for kind, spans in other.places.items():
            self.places.setdefault(kind, []).extend(spans)

    def diagnostics(self, source: Source) -> Iterator[Diagnostic]:
        for (what, code), spans in self.places.items():
            shown = [s for s in spans if self.strict or not source.ignores(code, s)]
            if not shown:
                continue
            first, *rest = shown
            message = f"not standard ABNF: {what}"
            message += f" (here and {len(rest)} more)" if rest else ""
            if self.strict:
                yield error(first, f"{message}; --strict refuses it", code=code)
            else:
                yield warning(first, message, code=code)


class _RuleTokens(NamedTuple):
    tokens: list[Token]
    after: str  # the white space and comments that follow it
    block: Block

    @property
    def has_head(self) -> bool:
        kinds = [token.kind for token in self.tokens[:2]]
        return kinds in (["name", "defined"], ["name", "foreign"])


def parse(source: Source, strict: bool = False) -> Parsed:
    reader = _READERS[source.dialect]
    liberties, diagnostics = _Liberties(strict), list(source.warnings)
    found = list(reader.rules(source))
    for block in source.blocks if strict else ():
        _check_characters(source.file, block, liberties)
    defined = {rule.tokens[0].text.lower() for rule in found if rule.has_head}
    definitions: list[Definition] = []
    headed: list[_RuleTokens] = []
    for rule in found:
        definition, taken = reader.definition(rule, defined, strict)
        liberties.add(taken)
        if rule.has_head:
            definitions.append(definition)
            headed.append(rule)
        elif (
            headed and headed[-1].block is rule.block and rule.tokens[0].kind == "name"
        ):
            # It may be the rest of the rule above, so that rule is the faulty one.
            errors = definitions[-1].errors + definition.errors
            definitions[-1] = replace(definitions[-1], branches=(), errors=errors)
        else:
            diagnostics += definition.errors
    definitions = reader.completed(headed, definitions, liberties)
    diagnostics += [each for rule in definitions for each in rule.warnings]
    return Parsed(definitions, [*diagnostics, *liberties.diagnostics(source)])


def each_alone(source: Source, defined: Set[str]) -> list[Definition]:
    """Each rule as it is written, faulty or not, without what its notation implies."""
    reader = _READERS[source.dialect]
    return [reader.definition(rule, defined, False)[0] for rule in reader.rules(source)]


class _AbnfReader:
    """The steps of reading that depend on the dialect."""

    def rules(self, source: Source) -> Iterator[_RuleTokens]:
        for block in source.blocks:
            found, end = tokens(source.file, block, source.dialect), 0
            for rule in rules(found):
                end += len(rule)
                yield _RuleTokens(rule, found[end].gap, block)

    def definition(
        self, rule: _RuleTokens, defined: Set[str], strict: bool
    ) -> tuple[Definition, _Liberties]:
        return _attempt(rule.tokens, rule.block, strict)

    def completed(
        self, found: list[_RuleTokens], written: list[Definition], taken: _Liberties
    ) -> list[Definition]:
        return written


class _PublishedReader(_AbnfReader):
    """Repairs typos, and writes out what the older notations imply."""

    def rules(self, source: Source) -> Iterator[_RuleTokens]:
        # The older notations' own name for the double quote needs no rule.
        return (each for each in super().rules(source) if each.tokens[0].text != '<">')

    def definition(
        self, rule: _RuleTokens, defined: Set[str], strict: bool
    ) -> tuple[Definition, _Liberties]:
        attempt = super().definition(rule, defined, strict)
        return _as_meant(rule, defined, *attempt) if rule.has_head else attempt

    def completed(
        self, found: list[_RuleTokens], written: list[Definition], taken: _Liberties
    ) -> list[Definition]:
        return _translated(found, written, taken)


_READERS = {Dialect.ABNF: _AbnfReader(), Dialect.AS_PUBLISHED: _PublishedReader()}


def _attempt(
    rule: list[Token], block: Block, strict: bool
) -> tuple[Definition, _Liberties]:
    parser = _Parser(rule, block.margin, _Liberties(strict))
    try:
        return parser.definition(), parser.liberties
    except GrammarError as failure:
        errors = (*parser.errors, *failure.diagnostics)
        incremental = any(token.text in ("=/", "/=") for token in rule[1:2])
        faulty = Definition(rule[0].span, rule[0].text, incremental, (), errors)
        return faulty, parser.liberties


def _as_meant(
    rule: _RuleTokens, defined: Set[str], definition: Definition, taken: _Liberties
) -> tuple[Definition, _Liberties]:
    """The rule as its author meant it, given what came of reading it as ABNF."""
    respelt = repairs.respelt(rule.tokens) if definition.errors else rule.tokens
    mended = repairs.repaired(respelt, rule.after, defined, bool(definition.errors))
    if not mended:
        is_nested = any(">" in t.text[:-1] for t in rule.tokens if t.kind == "prose")
        return replace(definition, rewritten=True) if is_nested else definition, taken
    definition, taken = _attempt(mended.tokens, rule.block, taken.strict)
    for old, new in zip(rule.tokens, respelt, strict=True):
        if old is not new:
            taken.notation(old.span, f"'{old.text}', read as '{new.text}'")
    report = error if taken.strict else warning
    warnings = tuple(
        report(span, f"not ABNF: {what}", code="repaired")
        for span, what in mended.repairs
        if not definition.errors
    )
    return replace(definition, warnings=warnings, rewritten=True), taken


def _translated(
    found: list[_RuleTokens], definitions: list[Definition], liberties: _Liberties
) -> list[Definition]:
    written = [
        notations.Written(
            definition,
            {token.text for token in rule.tokens} & {"/", "|", ":=", "::="},
            rule.block.conventions,
        )
        for rule, definition in zip(found, definitions, strict=True)
    ]
    definitions, first_uses = notations.translated(written)
    for notation, first in first_uses.items():
        liberties.notation(first.span, f"white space is implied, as in {notation}")
        added = parse(plain(first.span.file, SPACE_RULES[notation])).definitions
        definitions += [replace(d, span=first.span, rewritten=True) for d in added]
    return definitions


def _check_characters(file: str, block: Block, liberties: _Liberties) -> None:
    for number, line in block.lines:
        if odd := re.search(r"[^\t -~]", line):
            span = located(Span(file, number, odd.start() + 1, 1, line))
            liberties.layout(
                span, f"the character {foreign_notation.character(odd[0])}"
            )


class _Parser:
    """Parses one rule. A syntax error ends it; other errors collect in `errors`."""

    def __init__(self, rule: list[Token], margin: int, liberties: _Liberties) -> None:
        last = rule[-1].span
        end = last._replace(
            column=min(last.column + last.width, len(last.text) + 1), width=1
        )
        self.rest = [Token("end", "", end, " ", None), *reversed(rule)]
        self.margin, self.liberties = margin, liberties
        self.errors: list[Diagnostic] = []
        self.depth = 0

    @property
    def next(self) -> Token:
        return self.rest[-1]

    def take(self) -> Token:
        token = self.rest.pop()
        *between, last = token.gap.split("\n")
        if between and len(last) <= self.margin:
            self.liberties.layout(
                token.span, "a rule goes on in a line that is not indented"
            )
        if not all(line[self.margin :][:1].isspace() for line in between[1:]):
            self.liberties.layout(
                token.span, "an empty line or unindented comment inside a rule"
            )
        return token

    def definition(self) -> Definition:
        name = self.rest.pop()
        if name.kind != "name":
            if name.kind == "prose" and self.next.kind in ("defined", "foreign"):
                raise refusal(
                    self.next.span, foreign_notation.bracketed_name(name, self.next)
                )
            raise refusal(name.span, foreign_notation.unexpected(name, "a rule name"))
        if self.next.kind != "defined":
            message = foreign_notation.advice(self.next.text) or (
                f"expected '=' after the rule name {name.text};"
                " indent a line that continues a rule, and start a comment with ';'"
            )
            raise refusal(self.next.span, message)
        if (name.indent or 0) > self.margin:
            self.liberties.layout(name.span, "an indented rule")
        self.check_name(name)
        incremental = self.take().text == "=/"
        branches = self.branches()
        if self.next.kind != "end":
            raise self.stray("'/', an element or the end of the rule")
        return Definition(
            name.span, name.text, incremental, branches, tuple(self.errors)
        )

    def stray(self, wanted: str) -> GrammarError:
        token = self.next
        message = foreign_notation.unexpected(token, wanted)
        if token.kind == "defined":
            message = f"'{token.text}' inside a rule: start each definition on a line of its own, with the rule's name"
        elif token.kind in (")", "]") and not self.depth:
            message += ", which closes nothing"
        return refusal(token.span, message)

    def check_name(self, token: Token) -> None:
        if "_" in token.text:
            self.liberties.notation(token.span, "an underscore in a rule name")

    def branches(self) -> tuple[Node, ...]:
        branches = [self.sequence()]
        while self.next.kind == "/":
            self.take()
            branches.append(self.sequence())
        return tuple(branches)

    def sequence(self) -> Node:
        items = [self.repetition()]
        while self.next.kind == "repeat" or self.next.kind in _STARTS_ELEMENT:
            if not self.next.gap:
                if self.next.text == "*" and self.rest[-2].gap:
                    raise refusal(
                        self.next.span,
                        "ABNF puts '*' before what it repeats: write *x, not x*",
                    )
                self.liberties.notation(self.next.span, "no space between elements")
            items.append(self.repetition())
            if joined := _one_sentence(*items[-2:]):
                items[-2:] = [joined]
        return Sequence(items[0].span, tuple(items)) if items[1:] else items[0]

    def repetition(self) -> Node:
        if self.next.kind != "repeat":
            return self.element()
        token = self.take()
        least, operator, most = token.text.replace("#", "*").partition("*")
        low = terminals.integer(token, least)
        high = terminals.integer(token, most) if most else None if operator else low
        if self.next.gap and self.next.kind in _STARTS_ELEMENT:
            if not operator or self.next.indent is not None:
                raise refusal(
                    token.span,
                    "a repeat count must touch its element, as in 2DIGIT; a comment starts with ';'",
                )
            self.liberties.notation(token.span, "a space after a repeat count")
        if high is not None and low > high:
            self.errors.append(
                error(
                    token.span,
                    f"the repeat's minimum {low} is above its maximum {high}",
                )
            )
            high = low
        node = Repeat(token.span, self.element(), low, high, "#" in token.text)
        if node.is_list:
            self.liberties.notation(
                token.span, "a '#' list, read as in RFC 9110 section 5.6.1", "http-list"
            )
            if _list_nesting(node) > MAX_LIST_NESTING:
                raise refusal(
                    token.span,
                    f"'#' lists nest too deep: the limit is {MAX_LIST_NESTING}",
                )
        return node

    def element(self) -> Node:
        if self.next.kind not in _STARTS_ELEMENT:
            raise self.stray("a rule name, a string, a value or a group")
        token = self.take()
        match token.kind:
            case "name":
                self.check_name(token)
                return Name(token.span, token.text)
            case "string":
                if token.text.endswith("'"):
                    self.liberties.notation(
                        token.span, "a single-quoted string, read as case-sensitive"
                    )
                if "\xa0" in token.text:
                    self.liberties.notation(
                        token.span, "a no-break space in a string, read as a space"
                    )
                return terminals.string(token)
            case "number":
                number = terminals.number(token)
                if number.is_range and number.values[0] > number.values[1]:
                    self.errors.append(
                        error(
                            token.span,
                            f"the range {token.text} runs backwards: put the lower value first",
                        )
                    )
                return number
            case "prose":
                return self.prose(token)
        return self.group(token)

    def prose(self, token: Token) -> Prose:
        if not token.text.endswith(">"):
            raise refusal(token.span, "this prose value has no closing '>'")
        if "\n" in token.text:
            self.liberties.notation(token.span, "a prose value over several lines")
        if "\t" in token.text:
            self.liberties.layout(token.span, "a tab in a prose value")
        text = re.sub(PROSE_COMMENT, "", token.text)[1:-1]
        if constraint := constraint_forms.read(text, token.span, self.operand):
            return Prose(token.span, " ".join(_SPACED.findall(text)), constraint)
        return Prose(token.span, " ".join(text.split()))

    def operand(self, found: list[Token]) -> Node | None:
        """An operand of a constraint, or None if the tokens are not sound ABNF."""
        if not found or self.depth >= MAX_NESTING:
            return None
        parser = _Parser(found, self.margin, _Liberties(strict=False))
        parser.depth = self.depth + 1
        try:
            branches = parser.branches()
        except GrammarError:
            return None
        if parser.errors or parser.next.kind != "end":
            return None
        return Choice(branches[0].span, branches) if branches[1:] else branches[0]

    def group(self, opening: Token) -> Group:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise refusal(
                opening.span, f"groups nest too deep: the limit is {MAX_NESTING}"
            )
        branches = self.branches()
        closing = ")" if opening.kind == "(" else "]"
        if self.next.kind == "end":
            raise refusal(
                opening.span, f"this '{opening.kind}' has no closing '{closing}'"
            )
        if self.next.kind != closing:
            raise self.stray(f"'{closing}'")
        self.take()
        self.depth -= 1
        body = Choice(branches[0].span, branches) if branches[1:] else branches[0]
        return Group(opening.span, body, opening.kind == "[")


def _one_sentence(one: Node, other: Node) -> Prose | None:
    """Join two prose values if the first breaks off in the middle of a sentence."""
    if isinstance(one, Prose) and isinstance(other, Prose):
        if one.constraint and other.constraint:
            return None
        is_broken = _BROKEN_OFF.search(one.text[-40:]) and " " in one.text
        is_broken = is_broken and len(one.text) < _MAX_SENTENCE
        return Prose(one.span, f"{one.text} {other.text}") if is_broken else None
    return None


def _list_nesting(node: Repeat) -> int:
    inner = (n for n in walk(node.body) if isinstance(n, Repeat) and n.is_list)
    return 1 + max(map(_list_nesting, inner), default=0)
