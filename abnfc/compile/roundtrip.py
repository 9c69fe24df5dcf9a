"""Try a written module: its recognizers must accept what its generators make."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import ModuleType

from abnfc._progress import Progress
from abnfc.compile import in_memory as in_memory
from abnfc.compile import stand_ins
from abnfc.compile.build_report import BuildError
from abnfc.compile.module_plan import python_names
from abnfc.grammar.analysis import min_lengths
from abnfc.grammar.model import Grammar
from abnfc.protocols import Generator
from abnfc.styles import Calls, ChoicePoint, Draw, Restyled, Style

# Beyond coverage, a rule gets this many samples, or fewer if they reach this length.
_SAMPLES, _LENGTH = 3, 50
# A rule that needs more is reported as untried.
_MAX_LENGTH, _MAX_STEPS = 10_000, 100_000
_MAX_EXTRA_ROUNDS = 16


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


def round_trip(
    path: Path, grammar: Grammar, progress: Progress
) -> tuple[int, dict[str, str]]:
    """The number of round trips, and why any rule could not be fully tried."""
    module, run = ModuleType(path.stem), set[str]()
    try:
        exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
        # A module without generators is tried on the strings of one that has them.
        maker = module if hasattr(module, "Generator") else in_memory.load(grammar)
        if replaced := stand_ins.needed(grammar):
            for each in {module, maker}:
                stand_ins.install(each, grammar, replaced)
        # Coverage reaches every branch at any depth, so the rest can be kept short.
        generator = maker.Generator(
            coverage=True,
            depth=3,
            spread=2,
            max_output_len=_MAX_LENGTH,
            max_steps=_MAX_STEPS,
            _restyle=partial(_Brief, run),
            _own_branches_only=True,  # every other rule has its own turn
        )
    except Exception as error:
        raise BuildError(f"the emitted module does not load: {error!r}") from error
    names, lengths = python_names(grammar), min_lengths(grammar, unknown=None)
    # A long rule that was part of a longer one needs no samples of its own: in a chain
    # of such rules, they would add up to the square of its length.
    long = {key: length for key, length in lengths.items() if length > _LENGTH}
    keys = sorted(grammar.rules, key=lambda key: -long.get(key, 0))
    trips, untried = 0, {}
    for key in progress(keys, "Round trips"):
        samples = 0 if key in long and key in run else _SAMPLES
        try:
            for text in _strings(generator, key, samples):
                if not getattr(module, f"match_{names[key]}")(text):
                    raise ValueError(
                        f"its recognizer rejects the generated {text[:200]!r}"
                    )
                trips += 1
        except Exception as error:
            past_limit = isinstance(error, module.Undecided) and error.reason == "limit"
            if not past_limit and not isinstance(error, maker.CannotGenerate):
                message = f"round trip failed for {grammar.rules[key].title}: {error}"
                raise BuildError(message) from error
            untried[key] = str(error)
    in_order = {
        r.title: untried[key] for key, r in grammar.rules.items() if key in untried
    }
    return trips, in_order


def _strings(generator: Generator, key: str, samples: int) -> Iterator[str]:
    made = length = 0
    while (made < samples and length < _LENGTH) or generator.uncovered(key):
        yield (text := generator.generate(key))
        made, length = made + 1, length + len(text)
