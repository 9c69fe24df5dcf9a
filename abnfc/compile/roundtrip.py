"""Try a module just as it was written, before it replaces the user's file.

A full module must accept the strings that it generates. A table module must also accept
those of the full module, and reject its near misses.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from abnfc import styles
from abnfc._progress import Progress
from abnfc.compile import in_memory
from abnfc.compile.build_report import BuildError
from abnfc.compile.module_plan import python_names
from abnfc.compile.table_plan import TablePlan
from abnfc.grammar.analysis import min_lengths, opening_depths, reachable
from abnfc.grammar.model import Grammar
from abnfc.protocols import Generator
from abnfc.styles import Calls, ChoicePoint, Draw, Restyled, Style

# Beyond coverage, a rule gets this many samples, or fewer if they reach this length.
_SAMPLES, _LENGTH = 3, 50
_NEAR_MISSES = 3  # for each rule of a table module
# A rule that needs more is reported as untried.
_MAX_LENGTH, _MAX_STEPS = 10_000, 100_000
_MAX_EXTRA_ROUNDS = 16
# To start on each rule of a chain takes time that grows with the square of its length.
_MAX_OPENING = 100
_TOO_DEEP = f"it calls more than {_MAX_OPENING} rules deep before it reads a character"
_PACKAGE = "_abnfc_draft"


class Trips(NamedTuple):
    made: int
    untried: dict[str, str]  # why a rule could not be fully tried, by its title


class _Case(NamedTuple):
    text: str
    matches: bool


class _Brief(Restyled):
    """Goes to a loop's maximum only if that is near, and notes each rule that is run."""

    def __init__(self, run: set[str], base: Style) -> None:
        super().__init__(base)
        self.run = run

    def expand(self, entry: ChoicePoint, draw: Draw) -> Calls | None:
        self.run.add(entry.rule.key)
        return entry.produce(draw)

    def extra_rounds(self, loop: ChoicePoint, spread: int, most: int) -> int:
        return self.base.extra_rounds(loop, spread, min(most, _MAX_EXTRA_ROUNDS))


def imported(drafts: Mapping[str, Path]) -> ModuleType:
    """The first draft as a module, which may import the others by their file names."""
    names = {f"{_PACKAGE}.{Path(name).stem}": path for name, path in drafts.items()}
    try:
        for name, path in reversed(names.items()):
            module = sys.modules[name] = ModuleType(name)
            module.__package__, module.__file__ = _PACKAGE, str(path)
            exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
    except Exception as error:
        raise BuildError(f"the emitted module does not load: {error!r}") from error
    finally:
        for name in names:
            sys.modules.pop(name, None)
    return module


def round_trip(grammar: Grammar, module: ModuleType, progress: Progress) -> Trips:
    # A module without generators is tried on the strings of one that has them.
    maker = module if hasattr(module, "Generator") else in_memory.load(grammar)
    run: set[str] = set()
    generator = _generator(maker, run, own_branches_only=True)
    # A long rule that was part of a longer one needs no samples of its own: in a chain
    # of such rules, they would add up to the square of its length.
    lengths = min_lengths(grammar, unknown=None)
    long = {key: length for key, length in lengths.items() if length > _LENGTH}
    keys = sorted(grammar.rules, key=lambda key: -long.get(key, 0))

    def cases(key: str) -> Iterator[_Case]:
        return _valid(generator, key, 0 if key in long and key in run else _SAMPLES)

    names = python_names(grammar)
    return _tried(
        module, grammar, {key: names[key] for key in keys}, cases, maker, progress
    )


def table_round_trip(plan: TablePlan, module: ModuleType, progress: Progress) -> Trips:
    names = {rule.key: rule.name for rule in plan.rules}
    grammar = reachable(plan.grammar, list(names))
    maker = in_memory.load(grammar, ("match", "generate"))
    # A rule with no function of its own is tried as a part of the rules that use it.
    generator = _generator(maker, set(), len(names) == len(grammar.rules))

    def cases(key: str) -> Iterator[_Case]:
        yield from _valid(generator, key, _SAMPLES)
        with suppress(maker.CannotGenerate):  # the rule may accept every text
            for _ in range(_NEAR_MISSES):
                yield _Case(generator.near_miss(key), False)

    return _tried(module, grammar, names, cases, maker, progress)


def _generator(maker: Any, run: set[str], own_branches_only: bool) -> Generator:
    """Coverage reaches every branch at any depth, so the rest can be kept short."""
    try:
        generator: Generator = styles.generator(
            maker,
            coverage=True,
            depth=3,
            spread=2,
            max_output_len=_MAX_LENGTH,
            max_steps=_MAX_STEPS,
            _restyle=partial(_Brief, run),
            _own_branches_only=own_branches_only,  # if each rule has its own turn
        )
    except Exception as error:
        raise BuildError(f"the emitted generator fails: {error!r}") from error
    return generator


def _valid(generator: Generator, key: str, samples: int) -> Iterator[_Case]:
    made = length = 0
    while (made < samples and length < _LENGTH) or generator.uncovered(key):
        text = generator.generate(key)
        yield _Case(text, True)
        made, length = made + 1, length + len(text)


def _tried(
    module: ModuleType,
    grammar: Grammar,
    names: Mapping[str, str],
    cases: Callable[[str], Iterator[_Case]],
    maker: Any,
    progress: Progress,
) -> Trips:
    """Give each rule of `names` its cases. `maker` is the module that generates them."""
    made, untried, depths = 0, {}, opening_depths(grammar)
    undecided = maker.Undecided, getattr(module, "Undecided", maker.Undecided)
    for key in progress(list(names), "Round trips"):
        if depths[key] > _MAX_OPENING:
            untried[key] = _TOO_DEEP
            continue
        try:
            for text, matches in cases(key):
                if getattr(module, f"match_{names[key]}")(text) is not matches:
                    fault = (
                        "rejects the generated" if matches else "accepts the near miss"
                    )
                    raise ValueError(f"its recognizer {fault} {text[:200]!r}")
                made += 1
        except Exception as error:
            past_limit = isinstance(error, undecided) and error.reason == "limit"
            if not past_limit and not isinstance(error, maker.CannotGenerate):
                message = f"round trip failed for {grammar.rules[key].title}: {error}"
                raise BuildError(message) from error
            untried[key] = str(error)
    in_order = (rule for rule in grammar.rules.values() if rule.key in untried)
    return Trips(made, {rule.title: untried[rule.key] for rule in in_order})
