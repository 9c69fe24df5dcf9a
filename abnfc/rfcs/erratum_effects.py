"""Work out what one erratum does to an RFC's rules."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from abnfc.documents import line_shapes
from abnfc.syntax import printer, tree
from abnfc.syntax.parser import parse
from abnfc.syntax.restatements import says_the_same
from abnfc.syntax.source import Block, Dialect, Source, numbered_lines

_TOKEN = re.compile(r'"[^"\n]*"|<[^<>]*>|;.*|=/|[\w%.*#-]+|\S')
# Reporters mark the lines that they change with a bar, and underline the change.
_CHANGE_BAR = re.compile(r"^\|(?=\s)", re.MULTILINE)
_UNDERLINE = re.compile(r"^[\s|]*[\^v]{1,200}[\s^]*$", re.MULTILINE)
_MAILED_EQUALS = re.compile(r"(?<=\s)=3D(?=[\s/])")  # left over from quoted-printable
_WORDS = re.compile(r"\s*[a-z]+(?: +[A-Za-z]+)+\s*")


class Erratum(NamedTuple):
    id: str
    rfc: int
    status: str
    original: str
    corrected: str

    @property
    def is_verified(self) -> bool:
        return self.status == "Verified"

    @property
    def title(self) -> str:
        """Its name in messages, where a file's name would stand."""
        return f"erratum {self.id}"


class Correction(NamedTuple):
    erratum: Erratum
    definitions: list[tree.Definition]  # all of the RFC's rules, corrected
    names: list[str]  # of the rules that changed


def corrected(
    definitions: list[tree.Definition], erratum: Erratum
) -> Correction | None:
    """None if the erratum changes no rule."""
    quoted = _rules_in(erratum.title, erratum.original)
    offered = [d for d in _rules_in(erratum.title, erratum.corrected) if not d.errors]
    result = _with_part_replaced(definitions, erratum)
    if result is None:
        result = list(definitions)
        for name in dict.fromkeys(each.name.lower() for each in offered):
            result = _replaced(result, _named(offered, name), _named(quoted, name))
        result = _without_dropped(result, offered, quoted)
        _add_what_is_used(result, offered)
    before = set(map(id, definitions))
    changed = [each.name for each in result if id(each) not in before]
    return Correction(erratum, result, [*dict.fromkeys(changed)]) if changed else None


def _rules_in(title: str, text: str) -> list[tree.Definition]:
    """The rules that stand among the sentences of an erratum's text."""
    text = _CHANGE_BAR.sub(" ", _UNDERLINE.sub("", text.replace("\r\n", "\n")))
    lines = numbered_lines(_MAILED_EQUALS.sub("=", text))
    known = {
        head[1].lower() for _, line in lines if (head := line_shapes.HEAD.match(line))
    }
    rules: list[list[tuple[int, str]]] = []
    is_open = after_gap = False
    for number, line in lines:
        if line_shapes.HEAD.match(line):
            rules.append([(number, line.lstrip())])
            is_open = True
        elif is_open and line.strip():
            is_open = _goes_on(rules[-1], line, after_gap, known)
            rules[-1] += [(number, f" {line}")] * is_open
        after_gap = not line.strip()
    blocks = [Block(rule) for rule in rules]
    return parse(Source(title, blocks, True, dialect=Dialect.AS_PUBLISHED)).definitions


def _goes_on(
    rule: Sequence[tuple[int, str]], line: str, after_gap: bool, known: set[str]
) -> bool:
    if line_shapes.is_comment(line) or line_shapes.code(line).startswith("/"):
        return True
    if (
        ";" in rule[-1][1]
        and _WORDS.fullmatch(line)
        and known.isdisjoint(line.lower().split())
    ):
        return False  # the comment has been wrapped
    is_unfinished = "".join(line_shapes.code(text) for _, text in rule).endswith(
        ("/", "=", "(")
    )
    return (is_unfinished or not after_gap) and not line_shapes.is_english(line, known)


def _named(definitions: list[tree.Definition], name: str) -> list[tree.Definition]:
    return [each for each in definitions if each.name.lower() == name.lower()]


def _among(definition: tree.Definition, others: list[tree.Definition]) -> bool:
    return any(_is_same(definition, other) for other in others)


def _is_same(first: tree.Definition, other: tree.Definition) -> bool:
    return first.incremental == other.incremental and says_the_same(first, other)


def _replaced(
    definitions: list[tree.Definition],
    offered: list[tree.Definition],
    quoted: list[tree.Definition],
) -> list[tree.Definition]:
    """Replace the quoted definitions of one name with the erratum's new ones."""
    name = offered[0].name
    namesakes = _named(definitions, name)
    changed = _changes(offered, quoted, namesakes)
    bases = sum(not new.incremental for new in changed)
    if (
        not namesakes or not changed or bases > 1
    ):  # with several, which is meant is unclear
        return definitions
    gone = [old for old in namesakes if _among(old, quoted)]
    for new in changed:
        if not any(old.incremental == new.incremental for old in gone):
            kin = [old for old in namesakes if old.incremental == new.incremental]
            # Where the erratum quotes only a part of a rule, it corrects only that part.
            if quoted and kin and 0 < _size(quoted[0]) < _size(kin[0]) - 1:
                return definitions
            gone += _most_alike(new, kin) if new.incremental else kin
    stay = [new for new in offered if new.incremental or not bases] + changed
    gone = [old for old in gone if not _among(old, stay)]
    kept = [old for old in definitions if not any(old is each for each in gone)]
    added = [new for new in changed if not _among(new, _named(kept, name))]
    at = definitions.index((gone or namesakes)[0])
    return kept[:at] + added + kept[at:] if added else definitions


def _changes(
    offered: list[tree.Definition],
    quoted: list[tree.Definition],
    present: list[tree.Definition],
) -> list[tree.Definition]:
    """The offered rules, without repeats and without those that only give context."""
    branches = {branch for each in present for branch in each.branches}
    is_shortened = any(old.incremental and _among(old, present) for old in quoted)
    changed: list[tree.Definition] = []
    for new in offered:
        adds_nothing = new.incremental and branches.issuperset(new.branches)
        if not _among(new, quoted + changed) and (is_shortened or not adds_nothing):
            changed.append(new)
    return changed


def _without_dropped(
    definitions: list[tree.Definition],
    offered: list[tree.Definition],
    quoted: list[tree.Definition],
) -> list[tree.Definition]:
    """Drop the rules that the erratum quotes, and leaves out of its corrected text.

    A corrected text with fewer rules may only be abridged, so it drops nothing.
    """
    before, after = ({each.name.lower() for each in d} for d in (quoted, offered))
    is_rewritten = any(_among(each, definitions) for each in offered)
    if len(after) < len(before) or not is_rewritten:
        return definitions
    dropped = [each for each in quoted if each.name.lower() not in after]
    return [d for d in definitions if not _among(d, _named(dropped, d.name))]


def _most_alike(
    new: tree.Definition, kin: list[tree.Definition]
) -> list[tree.Definition]:
    """The `=/` rules that the new `=/` corrects; none if it only adds an alternative."""
    from difflib import get_close_matches

    texts = [printer.rule("", each.branches) for each in kin]
    close = get_close_matches(printer.rule("", new.branches), texts, n=1, cutoff=0.8)
    return [each for each, text in zip(kin, texts, strict=True) if text in close]


def _size(definition: tree.Definition) -> int:
    return sum(1 for branch in definition.branches for _ in tree.walk(branch))


def _add_what_is_used(
    definitions: list[tree.Definition], offered: list[tree.Definition]
) -> None:
    defined = {each.name.lower() for each in definitions}
    new = {each.name.lower(): each for each in offered}
    for each in definitions:  # the list grows during the loop
        for node in (node for branch in each.branches for node in tree.walk(branch)):
            key = node.name.lower() if isinstance(node, tree.Name) else ""
            if key in new and key not in defined:
                defined.add(key)
                definitions.append(new[key])


def _with_part_replaced(
    definitions: list[tree.Definition], erratum: Erratum
) -> list[tree.Definition] | None:
    """If the erratum quotes a part of exactly one rule, replace that part."""
    old, new = _tokens(erratum.original), _tokens(erratum.corrected)
    if len(old) < 3 or not new or len({"=", "=/"}.intersection(new[2:])):
        return None
    part, patched = _joined(old).lower(), {}
    for index, each in enumerate(definitions):
        text = _joined(
            _tokens(printer.rule(each.name, each.branches, each.incremental))
        )
        if text.lower().count(part) == 1 and len(part) < len(text):
            at = text.lower().index(part)
            text = text[:at] + _joined(new) + text[at + len(part) :]
            match _rules_in(erratum.title, text):
                case [rule] if not rule.errors and not _is_same(rule, each):
                    patched[index] = replace(rule, rewritten=True)
    if len({rule.name.lower() for rule in patched.values()}) != 1:
        return None
    return [patched.get(index, each) for index, each in enumerate(definitions)]


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith(";")]


def _joined(tokens: list[str]) -> str:
    """Tokens between single spaces, except that a count stays next to its element."""
    spaced = (t if re.fullmatch(r"[\d*#]+", t) else f"{t} " for t in tokens)
    return " " + "".join(spaced)
