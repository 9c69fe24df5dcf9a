"""An example, and what becomes of it."""

from contextlib import suppress
from typing import Literal, NamedTuple

from abnfc._showing import printable
from abnfc.protocols import Module
from abnfc.syntax.source import MarkedExample

_SHOWN = 60  # characters of an example, in a message


class Example(NamedTuple):
    rule: str
    text: str | bytes
    is_valid: bool
    file: str
    line: int
    why: str = ""
    # The text with the other line ends that it may have.
    other_forms: tuple[str, ...] = ()

    @property
    def shown(self) -> str:
        return repr(self.text[:_SHOWN]) + "..." * (len(self.text) > _SHOWN)


class Outcome(NamedTuple):
    example: Example  # with the form of its text that decided
    key: str  # of its rule
    result: Literal["passed", "failed", "undecided"]
    detail: str = ""

    @property
    def message(self) -> str:
        example = self.example
        claim = f"{'a valid' if example.is_valid else 'an invalid'} {example.rule}"
        why = f" ({example.why})" * bool(example.why)
        return f"{printable(f'{example.shown} should be {claim}{why}')}\n{self.detail}"


def from_marked(marked: MarkedExample, crlf: bool) -> Example:
    """A page does not show whether lines end in CRLF, or how many line ends come last.

    Two may come last, as after the fields of an HTTP message that has no body.
    """
    text, *others = dict.fromkeys(
        (marked.text + "\n" * count).replace("\n", line_end)
        for count in range(3)
        for line_end in (["\r\n"] if crlf else ["\n", "\r\n"])
    )
    file, line = marked.span.file, marked.span.line
    return Example(marked.rule, text, marked.is_valid, file, line, "", tuple(others))


def outcome(example: Example, oracle: Module, rule: str, **limits: int) -> Outcome:
    """Try an example, which is valid if any of its forms is.

    `oracle` may also be a `Specification`, and `rule` is what it calls the example's rule.
    """
    forms = [example._replace(text=t) for t in (example.text, *example.other_forms)]
    undecided = []
    for form in forms:
        try:
            if oracle.accepts(rule, form.text, **limits):
                if form.is_valid:
                    return Outcome(form, rule, "passed")
                return Outcome(form, rule, "failed", "accepted")
        except oracle.Undecided as reason:
            undecided.append(Outcome(form, rule, "undecided", str(reason)))
    if undecided or not example.is_valid:
        return undecided[0] if undecided else Outcome(example, rule, "passed")
    try:
        return _furthest_rejection(forms, oracle, rule, **limits)
    except oracle.Undecided as reason:
        return Outcome(example, rule, "undecided", str(reason))


def counts_added_line_end(passed: Outcome, module: Module, **limits: int) -> bool:
    """Whether a line end that was added to a marked example is data of a counted part.

    It is if a letter can take its place. The example's count may then be too large.
    """
    text = passed.example.text
    if not (passed.example.other_forms and isinstance(text, str)):
        return False
    end = len(text.rstrip("\r\n"))
    with suppress(module.Undecided):
        changed = f"{text[:end]}x{text[end + 1 :]}"
        return end < len(text) and module.accepts(passed.key, changed, **limits)
    return False


def _furthest_rejection(
    forms: list[Example], oracle: Module, rule: str, **limits: int
) -> Outcome:
    found = [(e, m) for e in forms if (m := oracle.explain(rule, e.text, **limits))]
    form, mismatch = max(found, key=lambda pair: (pair[1].line, pair[1].column))
    return Outcome(form, rule, "failed", f"rejected at {mismatch}")
