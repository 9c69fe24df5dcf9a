"""Plan a rule's generator function."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from abnfc.compile import quoting
from abnfc.compile.recognizer_functions import any_case
from abnfc.grammar.characters import is_surrogate
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Counted,
    Expr,
    Ignoring,
    Repetition,
    Same,
    Text,
    Unknown,
    UpTo,
    parts,
)

# CPython refuses more than 20 nested loops and 100 indents.
_MAX_NESTING = 8
# Past this many, empty rounds are not worth going through.
_MAX_EMPTY_ROUNDS = 100


@dataclass(frozen=True)
class CodeLine:
    indent: int
    code: str


def lines(
    body: Expr,
    names: Mapping[str, str],
    is_nullable: Callable[[Expr], bool],
    recalled: Collection[str] = (),
) -> list[CodeLine]:
    """`recalled` has the keys of the rules to which the grammar's constraints refer."""
    writer = _GeneratorWriter(names, is_nullable, recalled)
    main = writer.statements(body, 0, 0)
    return writer.parts + main


def choice_numbers(body: Expr) -> dict[tuple[int, ...], int]:
    """The number that `lines` gives each choice, by the indexes of the parts down to it."""
    numbers: dict[tuple[int, ...], int] = {}

    def visit(expr: Expr, path: tuple[int, ...]) -> None:
        if isinstance(expr, Repetition) and expr.high == 0:
            return
        if isinstance(expr, Alternation | Repetition | Counted | UpTo | Ignoring):
            numbers[path] = len(numbers)
        if isinstance(expr, Ignoring):  # how often to insert the ignored text
            numbers[(*path, -1)] = len(numbers)
        for index, part in enumerate(parts(expr)):
            visit(part, (*path, index))

    visit(body, ())
    return numbers


def return_type(body: list[CodeLine]) -> str:
    return "_Calls" if any(line.code.startswith("yield ") for line in body) else "None"


class _GeneratorWriter:
    def __init__(
        self,
        names: Mapping[str, str],
        is_nullable: Callable[[Expr], bool],
        recalled: Collection[str],
    ) -> None:
        self.names, self.is_nullable, self.recalled = names, is_nullable, recalled
        self.parts: list[CodeLine] = []  # inner functions, for what nests too deep
        self.choices = self.inner_functions = 0

    def number(self) -> int:
        self.choices += 1
        return self.choices - 1

    def block(self, expr: Expr, indent: int, depth: int) -> list[CodeLine]:
        if depth <= _MAX_NESTING or not parts(expr):
            return self.statements(expr, indent, depth) or [CodeLine(indent, "pass")]
        self.inner_functions += 1
        name, body = f"part_{self.inner_functions}", self.block(expr, 1, 0)
        returns = return_type(body)
        self.parts += [CodeLine(0, f"def {name}() -> {returns}:"), *body]
        return [
            CodeLine(
                indent, f"{name}()" if returns == "None" else f"yield from {name}()"
            )
        ]

    def statements(self, expr: Expr, indent: int, depth: int) -> list[CodeLine]:
        match expr:
            case Text("") | Repetition(high=0):
                return []
            case Chars() | Text() | Unknown() | Call() | Same():
                return [CodeLine(indent, self.element(expr))]
            case Concatenation(items):
                return [
                    s for item in items for s in self.statements(item, indent, depth)
                ]
            case Alternation(branches) if arguments := _strings(branches):
                return [CodeLine(indent, f"draw.choose({self.number()}, {arguments})")]
            case Alternation(branches):
                header = f"match draw.branch({self.number()}, of={len(branches)}):"
                result = [CodeLine(indent, header)]
                for number, branch in enumerate(branches):
                    result.append(CodeLine(indent + 1, f"case {number}:"))
                    result += self.block(branch, indent + 2, depth + 1)
                return result
            case Repetition(body, low, high):
                if low > _MAX_EMPTY_ROUNDS and self.is_nullable(body):
                    low = 0
                if (low, high) == (0, 1):
                    header = f"if draw.option({self.number()}):"
                else:
                    header = f"for _ in draw.repeat({self.number()}, low={low}, high={high}):"
                return self.headed(header, body, indent, depth)
            case Counted(count, base, body):
                arguments = f"{self.number()}, {self.function(count)}, base={base}"
                header = f"for _ in _draw_counted(draw, {arguments}):"
                return self.headed(header, body, indent, depth)
            case UpTo(body, delimiter):
                pieces = ", ".join(map(self.piece, parts(delimiter) or [delimiter]))
                header = f"for _ in _draw_up_to(draw, {self.number()}, {pieces}):"
                return self.headed(header, body, indent, depth)
            case Ignoring(body, ignored):
                header = f"for is_ignored in _draw_ignoring(draw, {self.number()}):"
                self.number()  # for how often to insert the ignored text
                return [
                    CodeLine(indent, header),
                    *self.headed("if not is_ignored:", body, indent + 1, depth + 1),
                    *self.headed("else:", ignored, indent + 1, depth + 1),
                ]

    def headed(
        self, header: str, body: Expr, indent: int, depth: int
    ) -> list[CodeLine]:
        return [CodeLine(indent, header), *self.block(body, indent + 1, depth + 1)]

    def function(self, key: str) -> str:
        return f"_generate_{self.names[key]}"

    def piece(self, expr: Expr) -> str:
        """A piece of a delimiter, as `_draw_up_to` takes it."""
        if isinstance(expr, Same):
            return f"({self.function(expr.key)}, {expr.fold})"
        assert isinstance(expr, Text)
        return f"({quoting.string(expr.value)}, {bool(any_case(expr))})"

    def element(self, expr: Chars | Text | Unknown | Call | Same) -> str:
        if isinstance(expr, Call) and expr.key in self.recalled:
            return f"yield from _draw_remembered(draw, {self.function(expr.key)})"
        if isinstance(expr, Call):
            return f"yield {self.function(expr.key)}"
        if isinstance(expr, Same):
            folds = ", any_case=True" if expr.fold else ""
            return f"_draw_same(draw, {self.function(expr.key)}{folds})"
        if isinstance(expr, Unknown) or is_surrogate(expr):
            return f"draw.unknown({quoting.string(expr.label)})"
        if isinstance(expr, Text):
            return f"draw.text({quoting.string(expr.value)}{any_case(expr)})"
        return f"draw.char({quoting.characters(expr.ranges)})"


def _strings(branches: tuple[Expr, ...]) -> str:
    """The arguments of `draw.choose`, if the branches are strings that treat case alike."""
    texts = [
        b for b in branches if isinstance(b, Text) and b.value and not is_surrogate(b)
    ]
    cases = {any_case(text) for text in texts if text.value != text.value.swapcase()}
    if len(texts) < len(branches) or len(cases) > 1:
        return ""
    return ", ".join(quoting.string(text.value) for text in texts) + "".join(cases)
