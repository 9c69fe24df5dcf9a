"""Try a written module: its recognizers must accept what its generators make."""

from pathlib import Path
from types import ModuleType

from abnfc._progress import Progress
from abnfc.check.model import Grammar
from abnfc.compile import module as in_memory
from abnfc.compile.plan import python_names
from abnfc.compile.report import BuildError

# Beyond coverage, a rule gets this many samples, or fewer if they reach this length.
_SAMPLES, _LENGTH = 3, 50


def round_trip(
    path: Path, grammar: Grammar, progress: Progress
) -> tuple[int, dict[str, str]]:
    """The number of round trips, and why any rule could not be fully tried."""
    module = ModuleType(path.stem)
    try:
        exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
        # A module without generators is tried on the strings of one that has them.
        maker = module if hasattr(module, "Generator") else in_memory.load(grammar)
        # Coverage reaches every branch at any depth, so the rest can be kept short.
        generator = maker.Generator(coverage=True, depth=3, spread=2, max_steps=1 << 21)
    except Exception as error:
        raise BuildError(f"the emitted module does not load: {error!r}") from error
    names = python_names(grammar)
    trips, untried = 0, {}
    for key in progress(list(grammar.rules), "Round trips"):
        rule, made, length = grammar.rules[key], 0, 0
        try:
            while (made < _SAMPLES and length < _LENGTH) or generator.uncovered(key):
                text = generator.generate(key)
                if not getattr(module, f"match_{names[key]}")(text):
                    raise ValueError(
                        f"its recognizer rejects the generated {text[:200]!r}"
                    )
                made, length = made + 1, length + len(text)
        except Exception as error:
            past_limit = isinstance(error, module.Undecided) and error.reason == "limit"
            if not past_limit and not isinstance(error, maker.CannotGenerate):
                raise BuildError(
                    f"round trip failed for {rule.title}: {error}"
                ) from error
            untried[rule.title] = str(error)
        trips += made
    return trips, untried
