"""Name what a subject lets through, so that the invalid inputs of one bug get one name."""

import re
from collections.abc import Hashable, Iterable, Iterator
from string import punctuation

from abnfc.testgen.fuzz.count_keeping import edited
from abnfc.testgen.fuzz.fault_location import locate, sort_of_fault
from abnfc.testgen.fuzz.fuzz_model import Oracle
from abnfc.testgen.fuzz.input_structure import TextEdit, innermost, pieces
from abnfc.testgen.fuzz.subject_panel import Inquiry, SubjectView
from abnfc.testgen.semantics import Violation

_BARE_LF = re.compile("(?<!\r)\n")
_ODD_CHARACTERS = "^|~!<\\\x01"
_ACCENTED = "\xe9\xf1\xf6"
_RUBBISH = "^|<", "}%`{", "%>x^", "\\^%|"
_PROOF = 3  # invalid texts that the subject must take, to prove a wider leniency
_MAX_RULES = 12  # how many of the nodes around a fault are replaced with rubbish


def guessed_leniency(oracle: Oracle, text: str) -> Hashable:
    """A name from the invalid text alone: the sort of fault, and the rule that it is in."""
    mismatch = oracle.mismatch(text)
    if not mismatch or not text:
        return "empty" if mismatch else "unexplained"
    sort = sort_of_fault(oracle, text)
    return sort if isinstance(mismatch, Violation) else _placed(oracle, sort, text)


def probed_leniency(view: SubjectView, text: str) -> Inquiry[Hashable]:
    """The same name, or a wider one if the subject takes more texts of the kind."""
    oracle = view.oracle
    mismatch = oracle.mismatch(text)
    if not text or not mismatch or isinstance(mismatch, Violation):
        return guessed_leniency(oracle, text)
    if (with_crlf := _BARE_LF.sub("\r\n", text)) != text:
        if oracle.matches(with_crlf):
            return "LF for CRLF"
        other = oracle.mismatch(with_crlf)
        if other and other.offset > mismatch.offset:
            case = yield from view.ask_one(with_crlf)
            if case.answer.verdict == "accepted":
                return (yield from probed_leniency(view, with_crlf))
    proofs = list(_wider_leniencies(oracle, text, mismatch.offset))
    yield from view.ask(text for _, proof in proofs for text in proof)
    for name, proof in proofs:
        cases = yield from view.ask(proof)
        if sum(case.answer.verdict == "accepted" for case in cases) >= _PROOF:
            return name
    # These come from \d or str.lower, which a parser uses in many rules.
    sort = sort_of_fault(oracle, text)
    return sort if sort in ("other digit", "not ASCII") else _placed(oracle, sort, text)


def _wider_leniencies(
    oracle: Oracle, text: str, offset: int
) -> Iterator[tuple[Hashable, list[str]]]:
    """Names, the widest first, each with invalid texts that such a subject would take."""

    def invalid(texts: Iterable[str]) -> list[str]:
        return [text for text in texts if oracle.verdict(text) is False][:_PROOF]

    def in_place_of_the_fault(chars: str) -> list[str]:
        others = (TextEdit(offset, offset + 1, char).applied(text) for char in chars)
        return [t for t in others if (m := oracle.mismatch(t)) and m.offset == offset]

    yield "unchecked", invalid(_RUBBISH)
    if fault := locate(oracle, text):
        nodes = pieces(oracle, fault.mended)
        around = [n for n in nodes if n.start <= fault.start <= fault.end <= n.end]
        for node in around[:_MAX_RULES]:
            edits = [TextEdit(node.start, node.end, rubbish) for rubbish in _RUBBISH]
            texts = [edited(oracle, fault.mended, [edit]) for edit in edits]
            yield ("unchecked", node.rule), invalid(texts)
    if sort := sort_of_fault(oracle, text):
        odd = in_place_of_the_fault(_ODD_CHARACTERS)[:_PROOF]
        yield _placed(oracle, "anything", text), odd
    if sort and sort in punctuation:
        yield _placed(oracle, "punctuation", text), in_place_of_the_fault(punctuation)
    if sort == "other digit":
        yield "not ASCII", in_place_of_the_fault(_ACCENTED)


def _placed(oracle: Oracle, sort: str | None, text: str) -> Hashable:
    if not (fault := locate(oracle, text)):
        return sort, oracle.mismatch(text).expected
    place = fault.start if fault.end > fault.start else max(fault.start - 1, 0)
    node = innermost(pieces(oracle, fault.mended), place, place + 1)
    # The length tells a leading zero from a number that is too great.
    length = min(node.end - node.start, 4) if node and sort == "digit" else 0
    return sort, node and node.rule, length
