"""Read `abnfc.toml`, which gives defaults for the flags that read and check a grammar.

The file may come with somebody else's repository. So only the flags that are listed
here can be set in it, and none of them downloads anything or runs code.
"""

import sys
from pathlib import Path
from typing import Any

import click

from abnfc._resources import MAX_FILE_SIZE
from abnfc.cli.grammar_flags import SHARED, Failure

NAME = "abnfc.toml"

# By the names of their parameters. Every command takes those that read a grammar.
_READING = [name for name in SHARED if name != "fetch"]
_CHECKING = [
    "allow_empty",
    "ambiguity",
    "each",
    "fail_on_warning",
    "form",
    "ignore",
    "pedantic",
    "start",
]
_OWN = {"check": _CHECKING, "test": ["form"]}  # what a command takes besides _READING


def default_map(context: click.Context) -> dict[str, dict[str, Any]]:
    """The defaults for the command that `context` is about to run."""
    if not (settings := _read()):
        return {}
    from abnfc.cli.commands.check import command as check

    flags = {
        flag.opts[0].removeprefix("--"): flag
        for flag in check.params
        if isinstance(flag, click.Option) and flag.name in _READING + _CHECKING
    }
    defaults = {}
    for key, value in settings.items():
        if not (flag := flags.get(key.replace("_", "-"))):
            raise Failure(f"{NAME}: {_refusal(key, list(flags))}")
        checked = _checked(flag, key, value)
        if flag.name in _READING + _OWN.get(str(context.invoked_subcommand), []):
            defaults[str(flag.name)] = checked
    return {str(context.invoked_subcommand): defaults}


def _read() -> dict[str, Any]:
    path = Path(NAME)
    if not path.is_file():
        return {}
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    if path.stat().st_size > MAX_FILE_SIZE:
        raise Failure(f"{NAME}: it is larger than {MAX_FILE_SIZE >> 20} MB")
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Failure(f"{NAME}: it is not TOML in UTF-8: {error}") from None


def _refusal(key: str, known: list[str]) -> str:
    from difflib import get_close_matches

    if key == "fetch":
        return "fetch cannot be set here; pass --fetch on the command line"
    if close := get_close_matches(key[:100], known, n=1):
        return f"there is no setting {key!r}; did you mean {close[0]}?"
    return f"there is no setting {key!r}; the settings are {', '.join(sorted(known))}"


def _checked(flag: click.Option, key: str, value: object) -> object:
    """A flag that can be repeated takes a list, or one value."""
    if flag.is_flag:
        if not isinstance(value, bool):
            raise Failure(f"{NAME}: {key} must be true or false")
        return value
    values = value if flag.multiple and isinstance(value, list) else [value]
    if not all(type(each) in (str, int) for each in values):
        wanted = "a list of strings" if flag.multiple else "a string"
        raise Failure(f"{NAME}: {key} must be {wanted}")
    if any("\0" in str(each) for each in values):
        raise Failure(f"{NAME}: {key} must not contain the character NUL")
    try:
        texts = [flag.type.convert(str(each), None, None) for each in values]
    except click.BadParameter as error:
        raise Failure(f"{NAME}: {key}: {error.message}") from None
    return texts if flag.multiple else texts[0]
