"""Splice the files of templates/runtime into a module's source."""

import re
import textwrap
from functools import cache

from abnfc._resources import folder

# The registry goes before the rules, which need its decorators; these go after them.
_AFTER_RULES = (
    "classes",
    "places",
    "frames",
    "states",
    "matching",
    "explaining",
    "derivations",
    "trees",
    "survey",
    "drawing",
    "slips",
    "generator",
)
_PREAMBLE = re.compile(
    r'"""(?P<heading>[^\n]*)"""\n'
    r"(?:\n|(?:from|import) .*\n|if TYPE_CHECKING:\n|    .*\n|\)\n)*"
)


@cache
def _section(name: str) -> str:
    text = (folder("templates") / "runtime" / f"{name}.py").read_text("utf-8")
    preamble = _PREAMBLE.match(text)
    assert preamble, f"{name}.py must open with a one-line docstring"
    heading = textwrap.indent(preamble["heading"], "# ")
    body = text[preamble.end() :]
    gap = "\n" if body.startswith(("class ", "def ", "@")) else ""
    return f"# {'-' * 86}\n{heading}\n\n{gap}{body}"


def before_rules() -> str:
    return _section("registry")


def after_rules() -> str:
    return "\n\n".join(map(_section, _AFTER_RULES))
