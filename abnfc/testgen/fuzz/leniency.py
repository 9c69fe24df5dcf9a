"""Name what a subject lets through, so that the inputs of one bug get one name."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import islice

from abnfc.testgen.fuzz.fault_location import Fault, locate, sort_of_fault
from abnfc.testgen.fuzz.fuzz_model import Answer, Oracle
from abnfc.testgen.fuzz.input_structure import TextEdit, innermost, pieces
from abnfc.testgen.semantics import Violation

_BARE_LF = re.compile("(?<!\r)\n")
_STRANGERS = "^|~!<\\\x01"
_RUBBISH = "^|<", "}%`{", "%>x^", "\\^%|"
_PROOF = 3  # invalid texts that the subject must take, all of them
_MAX_RULES = 12  # around a fault, that are tried with rubbish


@dataclass(frozen=True)
class Leniency:
    oracle: Oracle
    ask: Callable[[str], Answer]

    def guessed(self, text: str) -> Hashable:
        """From the invalid text alone: the sort of fault, and its place."""
        mismatch = self.oracle.mismatch(text)
        if not mismatch or not text:
            return "empty" if mismatch else "unexplained"
        sort = sort_of_fault(self.oracle, text)
        return sort if isinstance(mismatch, Violation) else self._placed(sort, text)

    def probed(self, text: str) -> Hashable:
        """The same, or something wider if the subject takes more of the kind."""
        mismatch = self.oracle.mismatch(text)
        if not text or not mismatch or isinstance(mismatch, Violation):
            return self.guessed(text)
        if (with_crlf := _BARE_LF.sub("\r\n", text)) != text:
            if self.oracle.matches(with_crlf):
                return "LF for CRLF"
            other = self.oracle.mismatch(with_crlf)
            is_closer = other and other.offset > mismatch.offset
            if is_closer and self.ask(with_crlf).verdict == "accepted":
                return self.probed(with_crlf)
        if self._takes_all(t for t in _RUBBISH if self.oracle.verdict(t) is False):
            return "unchecked"
        fault = locate(self.oracle, text)
        if fault and (rule := self._unchecked_rule(fault)):
            return "unchecked", rule
        sort, offset = sort_of_fault(self.oracle, text), mismatch.offset
        if sort and self._takes_all(self._swapped(text, offset, _STRANGERS)):
            return self._placed("anything", text)
        # These come of \d or str.lower, which are used all over a parser.
        if sort == "other digit":
            letters = self._swapped(text, offset, "\xe9\xf1\xf6")
            return "not ASCII" if self._takes_all(letters) else sort
        return sort if sort == "not ASCII" else self._placed(sort, text)

    def _placed(self, sort: str | None, text: str) -> Hashable:
        if not (fault := locate(self.oracle, text)):
            return sort, self.oracle.mismatch(text).expected
        place = fault.start if fault.end > fault.start else max(fault.start - 1, 0)
        node = innermost(pieces(self.oracle, fault.mended), place, place + 1)
        # The length tells a leading zero from a number that is too great.
        length = min(node.end - node.start, 4) if node and sort == "digit" else 0
        return sort, node and node.rule, length

    def _unchecked_rule(self, fault: Fault) -> str | None:
        """The widest rule around the fault in place of which any rubbish will do."""
        nodes = pieces(self.oracle, fault.mended)
        around = [
            node for node in nodes if node.start <= fault.start <= fault.end <= node.end
        ]
        for node in around[:_MAX_RULES]:
            edits = (TextEdit(node.start, node.end, rubbish) for rubbish in _RUBBISH)
            texts = (edit.applied(fault.mended) for edit in edits)
            if self._takes_all(t for t in texts if self.oracle.verdict(t) is False):
                return node.rule
        return None

    def _swapped(self, text: str, offset: int, chars: str) -> Iterable[str]:
        """With each of these at the offset, where the text then goes wrong there."""
        for char in chars:
            other = TextEdit(offset, offset + 1, char).applied(text)
            if (mismatch := self.oracle.mismatch(other)) and mismatch.offset == offset:
                yield other

    def _takes_all(self, texts: Iterable[str]) -> bool:
        some = list(islice(texts, _PROOF))
        answers = (self.ask(text).verdict for text in some)
        return len(some) == _PROOF and all(each == "accepted" for each in answers)
