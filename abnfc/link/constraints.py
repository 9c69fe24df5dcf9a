"""Turn constraints into the normal form, and refuse those that cannot work.

A constraint is lowered along with its rule. It is settled later, once the rules that
it names have been linked too.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from abnfc.diagnostics import Diagnostic, Span, error, warning
from abnfc.grammar import recall
from abnfc.grammar.analysis import callees_first, calls, reachable, recalled
from abnfc.grammar.automata import OpaqueElement, RecursiveRule
from abnfc.grammar.automaton_states import TooLarge
from abnfc.grammar.core_rules import CORE
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Constraint,
    Counted,
    Expr,
    Grammar,
    Ignoring,
    Repetition,
    Rule,
    Same,
    Text,
    Unknown,
    UpTo,
    walk,
    with_parts,
)
from abnfc.grammar.pruning import NOTHING
from abnfc.grammar.subtraction import Subtraction
from abnfc.syntax import printer, tree
from abnfc.syntax.tree import Form

MAX_DELIMITER_PARTS = 1000
_CORE_ORIGIN = "core"
_CORE_NAMES = {id(rule.body): key for key, rule in CORE.items()}


@dataclass(frozen=True)
class _Pending(Unknown):
    """A constraint that is not yet settled."""

    form: Form
    operands: tuple[Expr, ...]
    prose: tree.Prose
    is_published: bool  # so no user could correct it


class _Placed(NamedTuple):
    key: str  # of the rule that it stands in
    constraint: Counted | Same | Ignoring
    source: _Pending


class _Inside(NamedTuple):
    key: str  # of the rule that an exception stands in
    reached: set[str]  # the keys of the rules that its first operand reaches
    span: Span


class _CannotWork(Exception):
    """A constraint cannot work. The message says why."""


class Constraints:
    def __init__(self, rules: dict[str, Rule], diagnostics: list[Diagnostic]) -> None:
        self.rules, self.diagnostics = rules, diagnostics
        # For each rule, the keys of the rules that its constraints name. The body of
        # the rule may no longer show them.
        self.operands: dict[str, list[str]] = {}
        # For each rule, the ABNF of each expression that stands for an exception.
        self.exceptions: dict[str, dict[Expr, str]] = {}
        # Exceptions take time. In rules that will not be run, they may stay unknowns.
        self.works_out_exceptions = True
        self._unsettled: set[str] = set()
        self._core_rules: dict[str, str] = {}  # the keys of those that are recalled
        self._placed: list[_Placed] = []
        self._inside_exceptions: list[_Inside] = []
        self._subtraction = Subtraction(rules)

    def lowered(
        self, prose: tree.Prose, lower: Callable[[tree.Node], Expr], is_published: bool
    ) -> Expr:
        assert prose.constraint
        operands = tuple(map(lower, prose.constraint.operands))
        label = printer.element(prose)
        return _Pending(label, prose.constraint.form, operands, prose, is_published)

    def settle(self, keys: Iterable[str]) -> None:
        """Settle the constraints in the rules with these keys, which were just linked."""
        self._unsettled = set(keys := list(keys))
        graph = {
            key: [e for e in _callees(self.rules[key].body) if e in self._unsettled]
            for key in keys
        }
        for key in callees_first(graph):
            rule = self.rules[key]
            if any(isinstance(each, _Pending) for each in walk(rule.body)):
                self.rules[key] = replace(rule, body=self._settled(rule.body, key))
            self._unsettled.remove(key)
        for key, rule in self.rules.items() if self._core_rules else ():
            if key not in self._core_rules.values():
                self.rules[key] = replace(rule, body=self._calling_core(rule.body))

    def _settled(self, expr: Expr, key: str) -> Expr:
        if not isinstance(expr, _Pending):
            return with_parts(expr, lambda part: self._settled(part, key))
        operands = [self._settled(each, key) for each in expr.operands]
        named = (callee for each in operands for callee in calls(each))
        self.operands.setdefault(key, []).extend(named)
        try:
            return self._meaning(expr, operands, key)
        except _CannotWork as why:
            self._refuse(expr, str(why))
            return Unknown(expr.label)

    def _meaning(self, pending: _Pending, operands: list[Expr], key: str) -> Expr:
        first, last, label = operands[0], operands[-1], pending.label
        if pending.form is Form.EXCEPT:
            if not self.works_out_exceptions:
                return Unknown(label)
            rest = self._difference(first, last, label)
            self.exceptions.setdefault(key, {})[rest] = label
            inside = set(self._reached(first))
            self._inside_exceptions.append(_Inside(key, inside, pending.prose.span))
            return rest
        if pending.form is Form.UP_TO:
            return UpTo(first, self._delimiter(last), label)
        result: Counted | Same | Ignoring
        if pending.form is Form.IGNORING:
            if self.rules[key].body is not pending:
                raise _CannotWork("'ignoring' must be the whole body of a rule")
            result = Ignoring(first, last, label)
        elif not (latest := self._recalled_key(first)):
            return Unknown(label)  # the name is in doubt, and that has been reported
        elif pending.form in (Form.OCTETS, Form.HEX_OCTETS):
            base = 16 if pending.form is Form.HEX_OCTETS else 10
            result = Counted(latest, base, last, label)
        else:
            result = Same(latest, pending.form is Form.SAME_IN_ANY_CASE, label)
        self._placed.append(_Placed(key, result, pending))
        return result

    def _recalled_key(self, name: Expr) -> str | None:
        """A core rule is written out where it is used, unless a constraint recalls it."""
        if isinstance(name, Call):
            return name.key
        if not (core := _CORE_NAMES.get(id(name))):
            return None
        if core not in self._core_rules:
            key = self._core_rules[core] = f"{_CORE_ORIGIN}.{core}"
            self.rules[key] = replace(CORE[core], key=key, origin=_CORE_ORIGIN)
        return self._core_rules[core]

    def _calling_core(self, expr: Expr) -> Expr:
        if key := self._core_rules.get(_CORE_NAMES.get(id(expr), "")):
            return Call(key)
        if isinstance(expr, UpTo):  # a delimiter has no calls
            return replace(expr, body=self._calling_core(expr.body))
        return expr if id(expr) in _CORE_NAMES else with_parts(expr, self._calling_core)

    def _reached(self, operand: Expr) -> dict[str, Rule]:
        """The rules that an operand reaches.

        Callees are settled first, so a rule that is not yet settled closes a cycle.
        """
        reached: dict[str, Rule] = {}
        todo = calls(operand)
        for key in todo:  # which grows
            if key in self._unsettled:
                raise self._recursive(key)
            if key not in reached:
                reached[key] = self.rules[key]
                todo += calls(reached[key].body)
        return reached

    def _difference(self, body: Expr, excluded: Expr, label: str) -> Expr:
        self._reached(Alternation((body, excluded)))
        try:
            found = self._subtraction.of(body, excluded, label)
        except RecursiveRule as failure:
            raise self._recursive(failure.key) from None
        except OpaqueElement as failure:
            raise _CannotWork(f"'except' cannot look into {failure.label}") from None
        except TooLarge as failure:
            raise _CannotWork(f"it is too large to work out: {failure}") from None
        if found == NOTHING:
            raise _CannotWork("the exception leaves no text that it could match")
        return found

    def _recursive(self, key: str) -> _CannotWork:
        name = self.rules[key].name
        return _CannotWork(f"it depends on rule {name}, which is recursive")

    def _delimiter(self, operand: Expr) -> Expr:
        """The operand with its rules written out, as texts and `Same`s in a row."""
        rules, items, todo = self._reached(operand), list[Expr](), [operand]
        for _ in range(MAX_DELIMITER_PARTS):
            if not todo:
                break
            match expr := todo.pop():
                case Text() | Same():
                    items.append(expr)
                case Chars(((low, high),), label) if low == high:
                    items.append(Text(chr(low), False, label))
                case Call(key):
                    todo.append(rules[key].body)
                case Concatenation(parts) | Alternation((_,) as parts):
                    todo += reversed(parts)
                case Repetition(body, low, high) if low == high:
                    todo += [body] * min(low, MAX_DELIMITER_PARTS)
                case _:
                    raise _CannotWork(
                        "what follows 'up to' must be a fixed text:"
                        " strings, values and <same N>, with no choice or repetition"
                    )
        if todo:
            raise _CannotWork(
                f"the delimiter is too long: the limit is {MAX_DELIMITER_PARTS} parts"
            )
        items = [e for e in items if not isinstance(e, Text) or e.value]
        if not items:
            raise _CannotWork("what follows 'up to' is empty")
        return Concatenation(tuple(items)) if items[1:] else items[0]

    def check(self, within: Container[str], *, knows_callers: bool) -> None:
        """Check what depends on the whole grammar, for the rules with these keys.

        An N may come first in any rule, since any can be a start rule. So its order is
        checked only if the callers of these rules are linked too.
        """
        wanted = [each for each in self._placed if each.key in within]
        if not wanted:
            return
        grammar = Grammar(self.rules)
        order = recall.DerivationOrder(grammar)
        self._warn_of_hidden(
            {n for e in wanted for n in recalled(e.constraint)}, within
        )
        for key, placed, pending in wanted:
            constraint = self._calling_core(placed)  # its rule was rewritten likewise
            assert isinstance(constraint, Counted | Same | Ignoring)
            if isinstance(constraint, Ignoring):
                why = _ignoring_fault(grammar, constraint)
            elif knows_callers and not order.can_precede(constraint, key):
                name = grammar.rules[recalled(constraint)[0]].name
                why = f"no {name} can come before it in any rule"
            else:
                why = _count_fault(grammar, constraint)
            if why:
                self._refuse(pending, why)

    def _warn_of_hidden(self, recalled_keys: set[str], within: Container[str]) -> None:
        """An exception is matched as a whole, so a match of N inside it goes unseen."""
        for key, inside, span in self._inside_exceptions:
            for hidden in sorted(inside & recalled_keys) if key in within else ():
                name = self.rules[hidden].name
                message = (
                    f"a match of {name} inside 'except' does not count as the latest"
                    f" {name}; if it should, put the exception into the rule {name}"
                )
                self.diagnostics.append(warning(span, message, code="hidden-match"))

    def _refuse(self, pending: _Pending, why: str) -> None:
        span = pending.prose.span
        if pending.is_published:
            message = f"this prose is taken as an unknown: {why}"
            self.diagnostics.append(warning(span, message, code="undefined"))
        else:
            self.diagnostics.append(error(span, f"this constraint cannot work: {why}"))


def _callees(expr: Expr) -> Iterator[str]:
    """The rules that are called, also by a constraint's operands. An N is not called."""
    for each in walk(expr):
        if isinstance(each, Call):
            yield each.key
        elif isinstance(each, _Pending):
            has_n = each.form not in (Form.EXCEPT, Form.UP_TO, Form.IGNORING)
            for operand in each.operands[has_n:]:
                yield from _callees(operand)


def _count_fault(grammar: Grammar, constraint: Counted | Same) -> str:
    if isinstance(constraint, Same) or recall.can_count(grammar, constraint):
        return ""
    name = grammar.rules[constraint.count].name
    return f"{name} never matches a {'hexa' * (constraint.base == 16)}decimal number"


def _ignoring_fault(grammar: Grammar, constraint: Ignoring) -> str:
    """What is ignored is taken out first, so it must be plain ABNF."""
    rules = reachable(grammar, calls(constraint.ignored)).rules
    for body in constraint.ignored, *(rule.body for rule in rules.values()):
        for expr in walk(body):
            if isinstance(expr, Unknown | Constraint):
                return f"what is ignored depends on {expr.label}"
    for rule in grammar.rules.values():
        if keys := [key for key in recalled(rule.body) if key in rules]:
            return f"{rules[keys[0]].name} is ignored, but rule {rule.name} recalls it"
    return ""
