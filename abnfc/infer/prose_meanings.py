"""Prose values that have one meaning, such as `<CRLF>` or `<any CHAR except ";">`."""

import re
from typing import NamedTuple

from abnfc.grammar.core_rules import CORE
from abnfc.infer.character_prose import CITES_ABNF, Defined, Scope, described
from abnfc.syntax import tree
from abnfc.syntax.parser import parse
from abnfc.syntax.source import plain

__all__ = ["Defined", "Meaning", "Scope", "meaning"]

_NAME = r"[A-Za-z][\w-]*"
_RESTATED = re.compile(
    rf"(?:the )?({_NAME}),?(?: core)?(?: definition| rule)?,?(?: as)?(?: defined| imported)?"
    rf" {CITES_ABNF}",
    re.IGNORECASE,
)
_REGISTERED = re.compile(
    r"an? (?:publicly-defined |extension )*token[.,]?"
    r"(?: defined by [\w -]{1,40} and| tokens of this form must be)?"
    r" registered with IANA(?:,? as specified in [\w ]{1,40})?\.?",
    re.IGNORECASE,
)
_EMPTY = re.compile(r"(?:the |an )?empty(?: string)?|nothing", re.IGNORECASE)
_FOLLOWED = re.compile(
    r",? (?:immediately )?followed(?:, with no intervening white ?space,)? by "
)
_STRINGS = re.compile(
    r'(?:[Tt]he \w+ characters |ASCII )?("[ !#-~]+"(?: or "[ !#-~]+")*)'
)
_NAMED = re.compile(rf"(?:the characters in |any |an? )?({_NAME})")
_COUNTS = ("one", "two", "three", "four")
_DIGITS = {
    "decimal": "%x30-39",
    "hexadecimal": "%x30-39 / %x41-46 / %x61-66",
    "upper case hexadecimal": "%x30-39 / %x41-46",
}
_COUNTED = re.compile(rf"({'|'.join(_COUNTS)}) ({'|'.join(_DIGITS)}) digits?")
_SPAN = r"(\w) through (\w)(?: in (?:upper|lower) ?case)?"
_SPANS = re.compile(
    rf"any one of the \w+ (?:alphabetic characters|letters|digits) {_SPAN}(?: and {_SPAN})*"
)
_MAX_LENGTH = 1000  # longer prose describes nothing that is understood here


class Meaning(NamedTuple):
    # ABNF to stand in the prose's place. It has prose where a part stays in doubt.
    node: tree.Node
    evidence: str  # such as "it is the name of a rule"


def meaning(prose: tree.Prose, scope: Scope, rule: str) -> Meaning | None:
    """What `prose`, which stands in the rule named `rule`, means, if that is certain."""
    if len(prose.text) > _MAX_LENGTH:
        return None

    def others(name: str) -> Defined | None:
        """`CR = <ASCII CR>` does not speak of itself."""
        return None if name.lower() == rule.lower() else scope(name)

    for read, evidence in _READINGS:
        if text := read(prose.text, others):
            return Meaning(_parsed(text, prose), evidence)
    return None


def _parsed(text: str, prose: tree.Prose) -> tree.Node:
    """The ABNF in `text`, as one element in the place of `prose`."""
    [definition] = parse(plain("", f"rule = ({text})")).definitions
    [group] = definition.branches
    assert isinstance(group, tree.Group)
    is_compound = isinstance(group.body, tree.Choice | tree.Sequence | tree.Repeat)
    return tree.placed(group if is_compound else group.body, prose.span)


def _name(text: str, scope: Scope) -> str | None:
    return text if re.fullmatch(_NAME, text) and scope(text) else None


def _core_rule(text: str, scope: Scope) -> str | None:
    """Written out, since the grammar may give the name another meaning."""
    restated = _RESTATED.fullmatch(text)
    rule = CORE.get((restated[1] if restated else text).lower())
    return rule.text.partition(" = ")[2] if rule else None


def _empty(text: str, scope: Scope) -> str | None:
    return '""' if _EMPTY.fullmatch(text) else None


def _spans(text: str, scope: Scope) -> str | None:
    """`any one of the ten digits 0 through 9`"""
    ends = re.findall(_SPAN, text) if _SPANS.fullmatch(text) else []
    if any(low > high for low, high in ends):
        return None
    return " / ".join(f"%x{ord(low):02X}-{ord(high):02X}" for low, high in ends)


def _registered_token(text: str, scope: Scope) -> str | None:
    return _name("token", scope) if _REGISTERED.fullmatch(text) else None


def _followed_by(text: str, scope: Scope) -> str | None:
    pieces = [_piece(each, scope) for each in _FOLLOWED.split(text.removesuffix("."))]
    return " ".join(map(str, pieces)) if pieces[1:] and all(pieces) else None


def _piece(text: str, scope: Scope) -> str | None:
    if strings := _STRINGS.fullmatch(text):
        choices = strings[1].replace('" or "', '" / "')
        return choices if choices == strings[1] else f"({choices})"
    if counted := _COUNTED.fullmatch(text):
        return f"{_COUNTS.index(counted[1]) + 1}({_DIGITS[counted[2]]})"
    named = _NAMED.fullmatch(text)
    return _name(named[1], scope) if named else None


_READINGS = (
    (_name, "it is the name of a rule"),
    (_core_rule, "it names a core rule of RFC 5234"),
    (_empty, "it stands for no text"),
    (described, "it describes a set of characters"),
    (_spans, "it describes a set of characters"),
    (_registered_token, "it has the form of a token; the registry is not checked"),
    (_followed_by, "it names one thing followed by another"),
)
