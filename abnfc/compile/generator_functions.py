"""Plan a rule's generator function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from abnfc.compile import quoting
from abnfc.compile.recognizer_functions import any_case
from abnfc.grammar.characters import is_surrogate
from abnfc.grammar.model import (
    Alternation,
    Call,
    Chars,
    Concatenation,
    Expr,
    Repetition,
    Text,
    Unknown,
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
    body: Expr, names: Mapping[str, str], is_nullable: Callable[[Expr], bool]
) -> list[CodeLine]:
    writer = _GeneratorWriter(names, is_nullable)
    main = writer.statements(body, 0, 0)
    return writer.parts + main


def choice_numbers(body: Expr) -> dict[tuple[int, ...], int]:
    """The number that `lines` gives each choice, by the indexes of the parts down to it."""
    numbers: dict[tuple[int, ...], int] = {}

    def visit(expr: Expr, path: tuple[int, ...]) -> None:
        if isinstance(expr, Repetition) and expr.high == 0:
            return
        if isinstance(expr, Alternation | Repetition):
            numbers[path] = len(numbers)
        for index, part in enumerate(parts(expr)):
            visit(part, (*path, index))

    visit(body, ())
    return numbers


def return_type(body: list[CodeLine]) -> str:
    return "_Calls" if any(line.code.startswith("yield ") for line in body) else "None"


class _GeneratorWriter:
    def __init__(
        self, names: Mapping[str, str], is_nullable: Callable[[Expr], bool]
    ) -> None:
        self.names, self.is_nullable = names, is_nullable
        self.parts: list[CodeLine] = []  # inner functions, for what nests too deep
        self.choices = self.inner_functions = 0

    def number(self) -> int:
        self.choices += 1
        return self.choices - 1

    def block(self, expr: Expr, indent: int, depth: int) -> list[CodeLine]:
        if depth <= _MAX_NESTING or not isinstance(
            expr, (Alternation, Concatenation, Repetition)
        ):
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
            case Chars() | Text() | Unknown() | Call():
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
                return [
                    CodeLine(indent, header),
                    *self.block(body, indent + 1, depth + 1),
                ]

    def element(self, expr: Chars | Text | Unknown | Call) -> str:
        if isinstance(expr, Call):
            return f"yield _generate_{self.names[expr.key]}"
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
