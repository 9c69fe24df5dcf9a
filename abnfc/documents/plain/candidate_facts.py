"""Facts about a line that may be a rule, from its own text and its surroundings."""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property

from abnfc.documents import line_shapes
from abnfc.documents.plain.rule_candidates import Candidate
from abnfc.syntax.parser import each_alone
from abnfc.syntax.source import Dialect, Source
from abnfc.syntax.tree import Definition, Prose

_ANNOUNCES_RULES = re.compile(
    r"\b(?:a?bnf|backus|grammar|syntax|productions?)\b", re.IGNORECASE
)
_ANNOUNCES_EXAMPLE = re.compile(
    r"\b(?:examples?|e\.g|for instance|pseudo-?code|algorithm|formula|equations?"
    r"|computed|calculated)\b|^(?:hence|in contrast|in this case):$",
    re.IGNORECASE,
)
_POINTS_AHEAD = re.compile(
    r"\b(?:follow\w*|below|this|here)\b|[:,]$|^[\w ,-]*$|^for example:", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?<!e\.g)\.\s+(?=[A-Z])")
_BRANCH = re.compile(r"(?:\belse|\b(?:if|while) ?\(.*\)|\{)$")
_STRING_CHOICE = re.compile('"" ?[/|]|[/|] ?""')
# Rules in RELAX NG and CDDL start like ABNF, and the simplest ones are valid ABNF.
_SCHEMA = re.compile(
    r"\b(?:element|attribute) \S+ \{|\bxsd:\w"
    r"|(?:: ?|=> ?|^|/ |\[ ?[+*] )(?:[tb]str|[un]int)\b(?!-)|\s\.(?:size|cbor|bits) "
    r"|\s\.(?:abnfb?|cat|det|default|feature|plus|regexp|within) "
    r"|\w: (?:int|text|bytes|bool|float),"
    r"|#6\.\d+\(|\[ ?\+ \w"
)
_NAMES_SCHEMA = re.compile(r"\b(?:CDDL|RELAX[ -]?NG)\b", re.IGNORECASE)
_ASN1 = re.compile(
    r"\b(?:SEQUENCE|CHOICE|INTEGER|STRING|IDENTIFIER|ENUMERATED|SET OF)\b"
)
# ASN.1 has `::=` too, so a few such rules do not make it a document's notation.
_MIN_USES = {":=": 1, "::=": 3}


@dataclass
class Surroundings:
    """Facts that come from all the candidates of a document."""

    known: Set[str]  # the names that may be rules
    dialect: Dialect
    sound: set[str] = field(default_factory=set)  # names whose definition parses
    operators: set[str] = field(default_factory=lambda: {"=", "=/", "/="})
    schema_sections: set[str] = field(default_factory=set)
    schema_runs: set[Candidate] = field(default_factory=set)


class CandidateFacts:
    def __init__(self, candidate: Candidate, context: Surroundings) -> None:
        self.candidate, self.context = candidate, context
        self.name, self.code = candidate.name, candidate.code
        self.names = set(line_shapes.names(self.code)) - {self.name}
        # `=/`, `%x30` or `1*DIGIT` shows a rule, even if it has a syntax error.
        self.has_abnf_mark = bool(
            candidate.operator == "=/" or line_shapes.ONLY_ABNF.search(self.code)
        )

    @cached_property
    def definition(self) -> Definition | None:
        """None if it has a syntax error."""
        is_product = " * " in self.code and not re.search('"|1 \\* ', self.code)
        if is_product and not line_shapes.has_abnf(self.code):
            return None  # the parser would take it for a repeat
        source = Source("", [self.candidate.block], dialect=self.context.dialect)
        match each_alone(source, self.context.known):
            case [definition] if definition.branches:
                return definition
        return None

    @property
    def prose_value(self) -> str:
        """The text of the prose value, if the rule has nothing else."""
        match self.definition:
            case Definition(branches=[Prose(text=text)]):
                return text
        return ""

    @cached_property
    def is_prose(self) -> bool:
        """Whether it has only a comment or bare words, which `--follow` reads as prose."""
        return bool(self.prose_value and self.definition and self.definition.warnings)

    @cached_property
    def parses(self) -> bool:
        return bool(self.definition) and not self.is_prose

    @property
    def is_foreign(self) -> bool:
        """Whether it has `:=` or `::=` in a document whose rules do not."""
        operator = self.candidate.operator
        if operator in self.context.operators:
            return operator == "::=" and bool(_ASN1.search(self.code))
        return not self.is_older_rule

    @property
    def is_older_rule(self) -> bool:
        has_grammar = self.has_abnf_mark or (
            '""' in self.code and bool(self.names or line_shapes.has_abnf(self.code))
        )
        return has_grammar and self.parses

    @property
    def uses_rule(self) -> bool:
        return not self.names.isdisjoint(self.context.sound)

    @property
    def is_value(self) -> bool:
        """Whether it is a lone string, word or media type, like the value of a field."""
        is_lone = self.code == '""' or re.fullmatch(r"[\w-]+(?:/[\w-]+)?", self.code)
        return bool(is_lone) and not self.has_abnf_mark and not self.uses_rule

    @property
    def has_terminal(self) -> bool:
        return bool(re.search('["%<\u201c]', self.code))

    @property
    def has_string_choice(self) -> bool:
        return bool(_STRING_CHOICE.search(self.code))

    @cached_property
    def is_wordy(self) -> bool:
        return line_shapes.is_wordy(self.code, self.context.known)

    @property
    def is_sentence(self) -> bool:
        return bool(re.match(r"[A-Z][a-z]* [a-z-]+ [a-z]+ [a-z]+ [a-z]", self.code))

    @cached_property
    def sentence(self) -> str:
        """The last sentence before the candidate."""
        return _SENTENCE_END.split(self.candidate.introduction)[-1].strip()

    @cached_property
    def is_announced(self) -> bool:
        return bool(_ANNOUNCES_RULES.search(self.sentence))

    @cached_property
    def is_example(self) -> bool:
        return not self.is_announced and bool(
            _ANNOUNCES_EXAMPLE.search(self.sentence)
            and _POINTS_AHEAD.search(self.sentence)
        )

    @property
    def is_shown(self) -> bool:
        """Whether a sentence about an example leads into it without a full stop."""
        return self.is_example and not self.sentence.endswith(".")

    @property
    def is_under_examples(self) -> bool:
        return self.candidate.is_under_examples and not self.is_announced

    @property
    def is_in_branch(self) -> bool:
        return bool(_BRANCH.search(self.sentence[-200:]))

    @property
    def is_in_schema(self) -> bool:
        candidate = self.candidate
        if candidate in self.context.schema_runs:
            return True
        is_near = candidate.head.section in self.context.schema_sections
        is_named = _NAMES_SCHEMA.search(self.sentence)
        return bool(is_near or is_named) and not re.search(
            r"(?i)\ba?bnf\b", candidate.introduction
        )


def gathered(
    candidates: list[Candidate], known: Set[str], dialect: Dialect
) -> dict[Candidate, CandidateFacts]:
    context = Surroundings(known, dialect)
    found = {each: CandidateFacts(each, context) for each in candidates}
    uses = Counter(
        each.operator
        for each, e in found.items()
        if each.operator in _MIN_USES and e.is_older_rule
    )
    context.operators |= {each for each in uses if uses[each] >= _MIN_USES[each]}
    context.sound = {
        each.name
        for each, e in found.items()
        if not each.is_tight and not e.is_foreign and e.parses
    } | line_shapes.CORE_NAMES
    _find_schemas(found, context)
    return found


def _find_schemas(
    found: dict[Candidate, CandidateFacts], context: Surroundings
) -> None:
    """Note which runs of candidates, and which sections, are in CDDL or RELAX NG."""
    starts: dict[Candidate, Candidate] = {}
    for each in found:
        starts[each] = starts.get(each.previous, each) if each.previous else each
    marked = [c for c, e in found.items() if _SCHEMA.search(e.code) and not e.parses]
    runs = {starts[each] for each in marked}
    context.schema_runs = {each for each in found if starts[each] in runs}
    context.schema_sections = {each.head.section for each in marked} - {""}
