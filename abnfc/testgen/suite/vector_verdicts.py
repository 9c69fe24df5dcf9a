"""Ask the grammar and the semantics about a text, and write the answer as a vector."""

from collections.abc import Iterator

from abnfc.testgen.abnf_derivation import shunned_rules
from abnfc.testgen.semantics import Violation
from abnfc.testgen.suite.suite_request import SuiteRequest
from abnfc.testgen.suite.vector_names import SuiteCase, identifier
from abnfc.testgen.vectors import Vector


class Judge:
    def __init__(self, request: SuiteRequest) -> None:
        self.request, self.oracle = request, request.oracle
        self.encoding = "latin-1" if request.octets else "utf-8"
        self.undecided = 0
        self._verdicts: dict[str, bool | None] = {}
        self._wishes = _Wishes(request)

    def verdict(self, text: str) -> bool | None:
        """None if it is undecided, or cannot be written as UTF-8 or as octets."""
        if text not in self._verdicts:
            self._verdicts[text] = None
            try:
                text.encode(self.encoding)
                self._verdicts[text] = self.request.is_valid(text)
            except UnicodeEncodeError:
                pass
            except self.oracle.Undecided:
                self.undecided += 1
        return self._verdicts[text]

    def vector(self, case: SuiteCase) -> Vector | None:
        """None if the text is to be left out."""
        request, text = self.request, case.text
        if (valid := self.verdict(text)) is None:
            return None
        why = case.why
        offset = fields = None
        try:
            if valid and not self._wishes.allow(case):
                return None
            if valid and request.fields:
                fields = self.oracle.captures(
                    request.rule,
                    text,
                    request.fields,
                    max_steps=request.tree_steps(text),
                )
            if not valid:
                mismatch = self.oracle.explain(request.rule, text)
                offset = len(text[: mismatch.offset].encode(self.encoding))
                if isinstance(mismatch, Violation):
                    why += f"; fails the check of {mismatch.rule}"
        except self.oracle.Undecided:
            self._verdicts[text] = None
            self.undecided += 1
            return None
        given = text.encode("latin-1") if request.octets else text
        name = identifier(request.rule, given)
        return Vector(request.rule, given, valid, name, why, offset, fields)


class _Wishes:
    """Holds mutations that stay valid to the generator's options and to `VALUES`."""

    def __init__(self, request: SuiteRequest) -> None:
        self.request, options = request, request.generating
        steering = {
            k: options[k] for k in ("style", "avoid", "weights") if k in options
        }
        keys = shunned_rules(request.grammar, **steering)
        self.shunned = {request.grammar.rules[key].name.lower() for key in keys}
        self.checked = {_bare(check.rule) for check in request.oracle.semantics.checks}
        self.values = {
            _bare(v.rule): set(v.strings) for v in request.oracle.semantics.values
        }

    def allow(self, case: SuiteCase) -> bool:
        """May raise `Undecided`."""
        if case.original is None or not (self.shunned or self.values):
            return True
        before = set(self._strays(case.original))
        return before.issuperset(self._strays(case.text))

    def _strays(self, text: str) -> Iterator[tuple[str, str]]:
        """The rule and text of each shunned node, and of each value that is not listed.

        Within a rule that has a check, any value that passes it will do.
        """
        todo = [(self.request.tree(text), False)]
        for node, is_checked in todo:
            name = node.rule.lower()
            is_checked |= name in self.checked
            is_listed = name not in self.values or node.text in self.values[name]
            if name in self.shunned or not (is_checked or is_listed):
                yield name, node.text
            todo += [(child, is_checked) for child in node.children]


def _bare(rule: str) -> str:
    return rule.rpartition(".")[2].lower()
