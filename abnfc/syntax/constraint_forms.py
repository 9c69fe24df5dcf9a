"""Recognize a constraint, such as `<token except keyword>`, in a prose value.

This looks at the form alone. English can have the same form, as in
`<any CHAR except CTLs>`, so the linker also asks whether the names are rules.
"""

import re
from collections.abc import Callable

from abnfc.diagnostics import Span
from abnfc.syntax.source import Block
from abnfc.syntax.tokens import Token, tokens
from abnfc.syntax.tree import Form, Name, Node, WrittenConstraint

# Parses the tokens as one ABNF expression, or gives None.
ParseOperand = Callable[[list[Token]], Node | None]

_KEYWORD = re.compile(r"\b(?:except|octets|same|up|ignoring)\b", re.IGNORECASE)
_INFIXES = {
    ("except",): Form.EXCEPT,
    ("up", "to"): Form.UP_TO,
    ("ignoring",): Form.IGNORING,
}
_ANY_CASE = ["in", "any", "case"]


def read(text: str, span: Span, parse: ParseOperand) -> WrittenConstraint | None:
    """`text` is what stands between the angle brackets of the prose value at `span`."""
    if not _KEYWORD.search(text):
        return None
    found = _tokens(text, span)
    match _words(found):
        case ["same", name, *rest] if name and rest in ([], _ANY_CASE):
            form = Form.SAME_IN_ANY_CASE if rest else Form.SAME
            return WrittenConstraint(form, (Name(found[1].span, found[1].text),))
        case [name, "octets", "of", *_] if name:
            return _of(Form.OCTETS, parse(found[:1]), parse(found[3:]))
        case ["hex", name, "octets", "of", *_] if name:
            return _of(Form.HEX_OCTETS, parse(found[1:2]), parse(found[4:]))
    words = _words(found)
    for index in range(1, len(words)):
        for infix, form in _INFIXES.items():
            if tuple(words[index : index + len(infix)]) == infix:
                after = found[index + len(infix) :]
                after = _with_brackets(after) if form is Form.UP_TO else after
                return _of(form, parse(found[:index]), parse(after))
    return None


def _of(
    form: Form, first: Node | None, second: Node | None
) -> WrittenConstraint | None:
    return WrittenConstraint(form, (first, second)) if first and second else None


def _words(found: list[Token]) -> list[str]:
    """The names in lower case, with "" in place of each other token."""
    return [each.text.lower() if each.kind == "name" else "" for each in found]


def _tokens(text: str, span: Span) -> list[Token]:
    """Each token has its own place, unless the prose value is on several lines."""
    found = tokens(span.file, Block([(span.line, text.replace("\n", " "))]))[:-1]
    is_one_line = span.marked == f"<{text}>"

    def place(inner: Span) -> Span:
        own = span._replace(column=span.column + inner.column, width=inner.width)
        return own if is_one_line else span

    return [each._replace(span=place(each.span), indent=None) for each in found]


def _with_brackets(found: list[Token]) -> list[Token]:
    """Angle brackets cannot nest, so a delimiter may have `same N` without them."""
    words, result, index = _words(found), [], 0
    while index < len(found):
        token, length = found[index], 1
        if words[index] == "same" and any(words[index + 1 : index + 2]):
            length = 5 if words[index + 2 : index + 5] == _ANY_CASE else 2
            inner = " ".join(each.text for each in found[index : index + length])
            token = token._replace(kind="prose", text=f"<{inner}>")
        result.append(token)
        index += length
    return result
