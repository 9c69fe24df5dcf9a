"""Tell rules from the equations, examples and program text that start like them.

Each candidate is first judged alone, by the first of `TESTS` that applies to it. An
unsure candidate counts as a rule if a rule uses its name or stands next to it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from enum import Enum, auto
from typing import NamedTuple

from abnfc.documents import line_shapes
from abnfc.documents.plain.candidate_facts import CandidateFacts, gathered
from abnfc.documents.plain.rule_candidates import Candidate
from abnfc.syntax.source import Dialect


class Verdict(Enum):
    RULE = auto()
    UNSURE = auto()
    NEVER = auto()


class Test(NamedTuple):
    name: str
    verdict: Verdict
    applies: Callable[[CandidateFacts], object]
    # The test decides the last candidate of this text, given the rule `size = 1*DIGIT`.
    example: str


def _calls_function(e: CandidateFacts) -> bool:
    words = re.findall(r"([A-Za-z][\w-]*)(\(?)", e.code)
    called = [name for name, parenthesis in words if parenthesis]
    return not e.has_abnf_mark and any(n.lower() not in e.context.known for n in called)


def _is_statement(e: CandidateFacts) -> bool:
    text = e.candidate.head.text
    return not e.has_abnf_mark and text.endswith(f"{e.code};") and "_" in text


def _is_circular(e: CandidateFacts) -> bool:
    """It uses its own name, and as a rule it could never end."""
    return (
        not e.has_abnf_mark
        and e.name in line_shapes.names(e.code)
        and not re.search('[/|*#["]', e.code)
    )


def _is_description(e: CandidateFacts) -> bool:
    words = re.sub("[/()]", " ", e.code).split()
    return (
        all(word.isalpha() for word in words)
        and sum(not word.isupper() for word in words) > max(len(words) // 2, 1)
        and "/ " not in e.code
        and 2 * len(e.names & e.context.sound) < len(e.names)
        and not e.is_announced
    )


def _is_legend(e: CandidateFacts) -> bool:
    spelling = e.candidate.head.text.split()[0]
    is_short = len(e.name) <= 3 and spelling.isupper()
    return is_short and len(e.code.split()) == len(e.names) == 1 and not e.uses_rule


def _has_rule_and_string(e: CandidateFacts) -> bool:
    return '""' in e.code and e.uses_rule and "," not in e.code


def _has_abnf_notation(e: CandidateFacts) -> bool:
    """`%x30` or `1*DIGIT`. Also `=/`, `"a" / "b"`, `*a` or `[ a ]`, except in `path=/a`."""
    if line_shapes.ONLY_ABNF.search(e.code):
        return True
    has_operator = e.has_string_choice or bool(_REPEAT_OR_OPTION.search(e.code))
    return not e.candidate.is_tight and (
        e.has_abnf_mark or has_operator and not e.is_wordy
    )


_REPEAT_OR_OPTION = re.compile(r" \*\w|\[ [\w-]+ (?:/ [\w-]+ )*\]")
_DEFINING_PROSE = re.compile(r"RFC|\[|[Ss]ection|[Dd]efined|<any \S+ exc")
# Names that only ABNF has.
_WELL_KNOWN = {
    *("absolute-uri", "ip-literal", "ipv4address", "ipv6address", "reg-name"),
    *("uri", "uri-reference", "addr-spec", "dot-atom", "quoted-string", "token"),
}
RULE, UNSURE, NEVER = Verdict
TESTS = (
    Test(
        "numbered like an equation",
        NEVER,
        lambda e: re.search(r"\S  +\(\d+\)$", e.code) and not e.has_abnf_mark,
        'pair = "a" size / "a"    (1)',
    ),
    Test("call of a function", NEVER, _calls_function, 'key = Hash(size ":" size)'),
    Test("statement of a program", NEVER, _is_statement, "next_size = size;"),
    Test(
        "branch of pseudocode",
        NEVER,
        lambda e: e.is_in_branch and not e.has_abnf_mark,
        "else\n   MaxSize = max-size",
    ),
    Test("described by its own name", NEVER, _is_circular, "count = Widget count"),
    Test(
        "among the rules of a schema",
        NEVER,
        lambda e: e.is_in_schema and not e.has_abnf_mark,
        'point = { x: uint }\nlabel = "a" / "b"',
    ),
    Test("foreign operator", UNSURE, lambda e: e.is_foreign, "count := size"),
    # Candidates with a syntax error. A real rule is kept, so that the parser reports it.
    Test(
        "faulty, in an example",
        UNSURE,
        lambda e: not e.parses and e.is_under_examples,
        "2.  Examples\n\n   port = 1*DIGIT \\0D",
    ),
    Test(
        "faulty, like a message or a sentence",
        UNSURE,
        lambda e: not e.parses and (e.candidate.is_tight or e.is_wordy),
        "count = the number of 1*DIGIT fields, or 0",
    ),
    Test(
        "faulty, with ABNF's own notation",
        RULE,
        lambda e: not e.parses and e.has_abnf_mark,
        "count = ( 1*DIGIT",
    ),
    Test(
        "faulty, with strings and rules",
        RULE,
        lambda e: not e.parses
        and not e.is_example
        and (e.has_string_choice or _has_rule_and_string(e)),
        'count = "n" size )',
    ),
    Test("faulty", UNSURE, lambda e: not e.parses, "count = size + 1"),
    # Candidates that are valid ABNF.
    Test("ABNF's own notation", RULE, _has_abnf_notation, "count = %x30-39"),
    Test("line of a message", UNSURE, lambda e: e.candidate.is_tight, "s=Session"),
    Test("example", UNSURE, lambda e: e.is_example, 'For example:\n\nkind = "large"'),
    Test(
        "value among examples",
        UNSURE,
        lambda e: e.is_under_examples and e.is_value,
        '2.  Examples\n\n   Input:\n\n   Uri-Path = "core"',
    ),
    Test("English", UNSURE, lambda e: e.is_wordy, "count = size of a widget"),
    Test("legend of a table", UNSURE, _is_legend, "BPP = bits-per-pixel"),
    Test("uses a rule", RULE, lambda e: e.uses_rule, "count = size"),
    Test("announced", RULE, lambda e: e.is_announced, "Its ABNF is:\n\nLabel = token"),
    Test(
        "prose that cites, or leaves characters out",
        RULE,
        lambda e: e.prose_value and _DEFINING_PROSE.search(e.candidate.head.text),
        "uri = <Defined in RFC 3986>",
    ),
    Test(
        "names with hyphens",
        RULE,
        lambda e: e.names and all("-" in name for name in e.names),
        "Expiry = HTTP-date",
    ),
    Test(
        "made of well-known rules",
        RULE,
        lambda e: e.names and e.names <= _WELL_KNOWN and re.search("[-_]", e.name),
        "auth-request = URI",
    ),
    Test("string", RULE, lambda e: '""' in e.code, 'flag = "on"'),
    Test("anything else", UNSURE, lambda e: True, "a = b"),
)


def deciding_test(facts: CandidateFacts) -> Test:
    return next(test for test in TESTS if test.applies(facts))


def rules_among(
    candidates: list[Candidate], known: Set[str], dialect: Dialect
) -> dict[Candidate, CandidateFacts]:
    """The candidates that are plainly rules, and the unsure ones that join them."""
    facts = gathered(candidates, known, dialect)
    verdicts = {each: deciding_test(e).verdict for each, e in facts.items()}
    facts = {c: e for c, e in facts.items() if verdicts[c] is not NEVER}
    neighbours = _neighbours(facts)
    by_name = defaultdict(list)
    for each, e in facts.items():
        if _can_be_used(e):
            by_name[each.name].append(each)
    queue = [
        each
        for each, e in facts.items()
        if verdicts[each] is RULE
        # A lone string among numbers is a field's value.
        and (e.code != '""' or all(_fits_in(facts[c]) for c in neighbours[each]))
    ]
    rules = set(queue)
    for rule in queue:
        beside = [each for each in neighbours[rule] if _fits_in(facts[each])]
        used = [
            each
            for name in sorted(facts[rule].names)
            for each in by_name.pop(name, ())
            if not facts[each].is_shown
        ]
        for each in beside + used:
            if each not in rules:
                rules.add(each)
                queue.append(each)
    return {each: e for each, e in facts.items() if each in rules}


def resembles_rule(candidate: Candidate) -> bool:
    """Whether to warn that it is left out. ASN.1 and lines such as `q=0.5` get no warning."""
    code = candidate.code
    if candidate.operator.endswith(":="):
        return '""' in code or line_shapes.has_abnf(code)
    if candidate.is_tight:
        return line_shapes.has_abnf(code) or (
            candidate.stands_alone
            and gathered([candidate], set(), Dialect.ABNF)[candidate].parses
        )
    return True


def _neighbours(
    facts: dict[Candidate, CandidateFacts],
) -> dict[Candidate, list[Candidate]]:
    found = defaultdict(list)
    for one, other in _adjacent(facts):
        found[one].append(other)
        found[other].append(one)
    return found


def _adjacent(
    facts: dict[Candidate, CandidateFacts],
) -> Iterator[tuple[Candidate, Candidate]]:
    for one in facts:
        other = one.previous
        if other and other in facts and one.is_tight == other.is_tight:
            touches = one.head.number == other.lines[-1].number + 1
            if touches or one.head.indent == other.head.indent:
                yield one, other


def _can_be_used(e: CandidateFacts) -> bool:
    """Whether it is the definition that is meant when a rule uses its name."""
    if e.is_foreign or e.candidate.is_tight and e.code:
        return False
    if e.parses:
        return True
    if e.name in e.context.sound:
        return False
    return e.is_prose or bool(e.names or e.has_terminal) and not e.is_sentence


def _fits_in(e: CandidateFacts) -> bool:
    """Whether it is a rule, given that it is in a list of rules."""
    if e.is_prose and not e.code:
        return e.name not in e.context.sound
    if e.parses:
        return not _is_description(e)
    if e.is_sentence or e.is_foreign:
        return False
    return e.uses_rule or e.has_terminal
