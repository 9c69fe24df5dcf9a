"""The flags that say what generated strings look like, for `gen`, `fuzz` and `suite`."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from abnfc._showing import printable
from abnfc.cli.grammar_flags import Failure
from abnfc.options import Options

if TYPE_CHECKING:
    from abnfc.grammar.model import Grammar


def _weight(given: str) -> tuple[str, float]:
    glob, _, number = given.rpartition("=")
    try:
        if glob:
            return glob.strip(), float(number)
    except ValueError:
        pass
    raise click.BadParameter(f"{given!r} is not RULE=N, such as IPv6address=5")


_FLAGS = [
    click.option(
        "--style",
        type=click.Choice(["wild", "plain"]),
        default="wild",
        show_default=True,
        help="Edge cases, or short words with no obsolete forms.",
    ),
    click.option(
        "--samples",
        multiple=True,
        metavar="DIR",
        help="Learn odds and values from the real inputs in this folder or file.",
    ),
    click.option(
        "--weight",
        "weights",
        multiple=True,
        metavar="RULE=N",
        callback=lambda context, flag, given: dict(map(_weight, given)),
        help="Make each choice that needs the rule N times as likely.",
    ),
    click.option(
        "--avoid", multiple=True, metavar="GLOB", help="Keep out of these rules."
    ),
    click.option(
        "--preserve-case", is_flag=True, help="Keep quoted strings as written."
    ),
]


@dataclass(frozen=True)
class Steering:
    style: str
    samples: tuple[str, ...]
    weights: dict[str, float]
    avoid: tuple[str, ...]
    preserve_case: bool

    def keywords(
        self,
        oracle: Any,
        paths: tuple[str, ...],
        rule: str,
        options: Options,
        octets: bool,
    ) -> dict[str, Any]:
        """The options of `Generator` for the flags that were given."""
        every = {
            "style": self.style != "wild" and self.style,
            "weights": self.weights,
            "avoid": self.avoid,
            "preserve_case": self.preserve_case,
        }
        keywords = {name: value for name, value in every.items() if value}
        module = getattr(oracle, "module", oracle)  # without its semantics
        if self.weights:
            try:
                module.Generator(weights=self.weights)
            except ValueError as error:
                raise Failure(printable(str(error))) from None
        if self.samples:
            grammar = grammar_of(paths, rule, options)
            return keywords | {"_restyle": self._learned(module, grammar, rule, octets)}
        return keywords

    def _learned(self, module: Any, grammar: "Grammar", rule: str, octets: bool) -> Any:
        from abnfc.testgen import samples
        from abnfc.testgen.abnf_derivation import shunned_rules

        def warn(message: str) -> None:
            click.echo(printable(f"warning: {message}"), err=True)

        try:
            trees = samples.read(module, rule, self.samples, octets, warn)
        except samples.SamplesError as error:
            raise Failure(printable(str(error))) from None
        shunned = shunned_rules(grammar, self.style, self.avoid, self.weights)
        return partial(
            samples.LearnedStyle, samples.learn(grammar, rule, trees, shunned)
        )


def grammar_of(paths: tuple[str, ...], rule: str, options: Options) -> "Grammar":
    """The rules that `load_rule` compiles."""
    from abnfc.link import check_files

    return check_files(paths, replace(options, start=(rule,))).narrowed


def steering_options(command: Callable[..., None]) -> Callable[..., None]:
    """Passes them as one `steering`."""

    @wraps(command)
    def gathered(**values: Any) -> None:
        given = {field.name: values.pop(field.name) for field in fields(Steering)}
        command(steering=Steering(**given), **values)

    result: Callable[..., None] = gathered
    for flag in reversed(_FLAGS):
        result = flag(result)
    return result
