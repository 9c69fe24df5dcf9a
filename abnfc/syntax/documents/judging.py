"""Tell rules from the equations, examples and program text that start like them."""

import re
from collections import defaultdict
from collections.abc import Set

from abnfc.syntax.documents import looks
from abnfc.syntax.documents.candidates import Candidate
from abnfc.syntax.parser import parse
from abnfc.syntax.source import Source

_ANNOUNCES_RULES = re.compile(
    r"\b(?:a?bnf|backus|grammar|syntax|productions?)\b", re.IGNORECASE
)
_ANNOUNCES_EXAMPLE = re.compile(
    r"\b(?:examples?|e\.g|for instance|pseudo-?code|algorithm|formula|equations?"
    r"|computed|calculated)\b",
    re.IGNORECASE,
)
_POINTS_AHEAD = re.compile(r"\b(?:follow\w*|below|this|here)\b|[^.]$", re.IGNORECASE)
_CALL = re.compile(r"\w[(\[]")
_TERMINAL = re.compile('["%<\u201c]')
_ALTERNATIVE_STRING = re.compile('"" ?[/|]|[/|] ?""')


class _Evidence:
    def __init__(self, candidate: Candidate, known: Set[str]) -> None:
        self.code = candidate.code
        self.names = set(looks.names(self.code)) - {candidate.name}
        definitions, found = parse(Source("", [candidate.block]))
        self.parses = all(each.branches for each in definitions) and not any(
            each.severity == "error" for each in found
        )
        if (
            " * " in self.code
            and '"' not in self.code
            and not looks.has_abnf(self.code)
        ):
            self.parses = False  # a product, which the parser would take for a repeat
        self.is_wordy = looks.is_wordy(self.code, known)
        sentence = re.split(r"(?<!e\.g)\.\s+(?=[A-Z])", candidate.introduction)[-1]
        self.is_announced = bool(_ANNOUNCES_RULES.search(sentence))
        self.is_example = not self.is_announced and bool(
            _ANNOUNCES_EXAMPLE.search(sentence) and _POINTS_AHEAD.search(sentence)
        )
        self.is_sample = self.is_example and self.code == '""'


def _is_formula(candidate: Candidate, known: Set[str]) -> bool:
    """Whether it has the marks of a program or an equation, whatever names it uses."""
    code = candidate.code
    if "||" in code:
        return True
    if looks.ONLY_ABNF.search(code) or candidate.operator == "=/":
        return False
    called = re.findall(r"([A-Za-z][\w-]*)\(", code)
    is_statement = (
        candidate.head.text.endswith(f"{code};") and "_" in candidate.head.text
    )
    # `size = Size of the file` describes a parameter, and as a rule would have no end.
    is_circular = candidate.name in looks.names(code) and not re.search("[/|*#[]", code)
    return (
        is_statement or is_circular or any(name.lower() not in known for name in called)
    )


def rules_among(candidates: list[Candidate], known: Set[str]) -> set[Candidate]:
    """Those that are plainly rules, and those that these use or stand next to.

    One with a syntax error is among them if it is meant as a rule: the parser reports it.
    """
    candidates = [each for each in candidates if not _is_formula(each, known)]
    evidence = {each: _Evidence(each, known) for each in candidates}
    sound = {c.name for c in candidates if evidence[c].parses and not c.is_tight}
    sound |= looks.CORE_NAMES
    neighbours, by_name = defaultdict(list), defaultdict(list)
    for each in candidates:
        if _can_join(each, evidence[each], sound):
            by_name[each.name].append(each)
        if (other := each.previous) and other in evidence and _are_alike(each, other):
            neighbours[each].append(other)
            neighbours[other].append(each)
    queue = [
        each
        for each in candidates
        if _is_plain(each, evidence[each], sound)
        # A lone string among numbers is a field's value.
        and not (
            evidence[each].code == '""'
            and not all(_fits_in(evidence[c], sound) for c in neighbours[each])
        )
    ]
    rules, settled = set(queue), {each.name for each in queue}
    for rule in queue:
        beside = [c for c in neighbours[rule] if _fits_in(evidence[c], sound)]
        used = [
            each
            for name in sorted(evidence[rule].names)
            for each in by_name.pop(name, ())
            if not (evidence[each].is_example and name in settled)
        ]
        for each in beside + used:
            if each not in rules:
                rules.add(each)
                queue.append(each)
                if evidence[each].is_sample and each not in beside:
                    message = "taken for a rule because another uses it, but it may be an example"
                    each.doubts.append((each.head, message))
    return rules


def resembles_rule(candidate: Candidate) -> bool:
    """Whether leaving it out deserves a warning. `q=0.5`, a message's lines and ASN.1 do not."""
    code = candidate.code
    if candidate.operator.endswith(":="):
        return '""' in code or looks.has_abnf(code)
    if candidate.is_tight:
        return looks.has_abnf(code) or (
            _stands_alone(candidate) and _Evidence(candidate, set()).parses
        )
    return True


def _stands_alone(candidate: Candidate) -> bool:
    return candidate.lines[0] != candidate.head or candidate.head.opens_page


def _is_plain(candidate: Candidate, evidence: _Evidence, sound: Set[str]) -> bool:
    code = evidence.code
    if candidate.operator.endswith(":="):
        return False
    if not evidence.parses:
        # Braces and a closing comma belong to CDDL, JSON and programs.
        if candidate.is_tight or evidence.is_wordy or re.search("^[{]|[{,]$", code):
            return False
        has_literal = '""' in code and bool(evidence.names & sound)
        return bool(
            candidate.operator == "=/"
            or looks.ONLY_ABNF.search(code)
            or not evidence.is_example
            and (_ALTERNATIVE_STRING.search(code) or has_literal and "," not in code)
        )
    if looks.ONLY_ABNF.search(code):
        return not evidence.is_wordy or not evidence.names - sound or "%" in code
    if candidate.is_tight:
        if not _stands_alone(candidate) and not evidence.is_announced:
            return False  # a line of a protocol's message
        return '""' in code and looks.has_abnf(code) and not evidence.is_example
    if candidate.operator == "=/":
        return True
    if evidence.names and evidence.names <= sound and re.search('["*/[]', code):
        return True
    if _ALTERNATIVE_STRING.search(code) and not evidence.is_wordy:
        return True
    if evidence.is_example or evidence.is_wordy:
        return False
    if evidence.names & sound or evidence.is_announced or re.search(r" \*\w", code):
        return True
    if _CALL.search(code):
        return False
    if code == "<>":
        return bool(re.search(r"RFC|\[|[Ss]ection|[Dd]efined", candidate.head.text))
    is_hyphenated = bool(evidence.names) and all("-" in n for n in evidence.names)
    is_empty_string = candidate.head.text.endswith('""') and code == '""'
    return is_hyphenated or '""' in code and not is_empty_string


def _can_join(candidate: Candidate, evidence: _Evidence, sound: Set[str]) -> bool:
    """Whether it is the definition that is meant when a rule uses its name."""
    if candidate.is_tight or candidate.operator.endswith(":="):
        return False
    if evidence.parses:
        return True
    return candidate.name not in sound and bool(
        evidence.names or _TERMINAL.search(evidence.code)
    )


def _are_alike(one: Candidate, other: Candidate) -> bool:
    return one.is_tight == other.is_tight and (
        one.head.indent == other.head.indent
        or one.head.number == other.lines[-1].number + 1
    )


def _fits_in(evidence: _Evidence, sound: Set[str]) -> bool:
    """Whether it is a rule, given that it is in a list of rules."""
    if evidence.parses:
        return True
    return bool(evidence.names & sound or _TERMINAL.search(evidence.code))
