"""The W3C's EBNF, as defined in section 6 of XML 1.0."""

from itertools import groupby

from abnfc.export.character_classes import members, only_member, sets_of
from abnfc.export.export_job import ExportJob
from abnfc.export.identifiers import identifiers, kebab_case
from abnfc.export.notation.counted_repeats import limit_counts
from abnfc.export.notation.grammar_draft import GrammarDraft
from abnfc.export.notation.productions import NotationPlan, Spelling
from abnfc.grammar.model import Chars, Ranges, Text


def plan(job: ExportJob) -> NotationPlan:
    draft = GrammarDraft(job)
    limit_counts(draft, max_count=1)
    return Spelling(identifiers(draft.rules.values(), kebab_case), _terminal).plan(
        draft
    )


def _terminal(terminal: Chars | Text) -> list[str]:
    sets = sets_of(terminal)
    items = []
    for quote, run in groupby(sets, _quote):
        if quote:
            items.append(quote + "".join(chr(each[0][0]) for each in run) + quote)
        else:
            items += map(_set, run)
    return items or ['""']


def _quote(ranges: Ranges) -> str:
    """The quote within which a set can stand, if any. A string has no escapes."""
    code = only_member(ranges)
    if code is None or not 0x20 <= code < 0x7F:
        return ""
    return "'" if chr(code) == '"' else '"'


def _set(ranges: Ranges) -> str:
    if (code := only_member(ranges)) is not None:
        return _number(code)
    # Letters and digits go first: after #x2D, a "0" would be read as part of the number.
    plain = tuple(each for each in ranges if _is_alphanumeric(*each))
    others = tuple(each for each in ranges if each not in plain)
    return f"[{members(plain, chr)}{members(others, _number)}]"


def _is_alphanumeric(low: int, high: int) -> bool:
    return high < 0x80 and all(chr(code).isalnum() for code in range(low, high + 1))


def _number(code: int) -> str:
    return f"#x{code:X}"
