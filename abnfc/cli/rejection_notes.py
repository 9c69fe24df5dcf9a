"""What may explain a rejection: the input's encoding, or a known fault in an RFC."""

import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from abnfc.cli.compiled_cache import can_be_read_again, pending_errata
from abnfc.cli.grammar_flags import Failure
from abnfc.cli.match_input import read_input
from abnfc.diagnostics import GrammarError
from abnfc.options import Options
from abnfc.protocols import Module

# A note costs further matches, so none is looked for beyond these limits.
_MAX_INPUT = 1 << 20
_MAX_ERRATA = 10


def rejection_notes(
    paths: tuple[str, ...],
    rule: str,
    options: Options,
    load: Callable[[Options], Module],
    given: str | None,
    file: str | None,
    octets: bool,
) -> Iterator[str]:
    """`load` makes the rule's module. Only input that can be read again gets notes."""
    if given is None and not _is_small_file(file):
        return
    if not all(map(can_be_read_again, (*paths, *options.imports, *options.overrides))):
        return
    options = replace(options, start=(rule,), fetch=False)

    def accepts(text: str | bytes, *errata: str) -> bool:
        module = load(replace(options, errata=(*options.errata, *errata)))
        with suppress(module.Undecided):
            return module.accepts(rule, text)
        return False

    with suppress(GrammarError, Failure, OSError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they were shown for the first match
        text = read_input(given, file, octets)
        if isinstance(text, str) and not text.isascii() and accepts(text.encode()):
            yield "note: the grammar spells out UTF-8 as octets; --bytes accepts the input"
        ids = pending_errata(paths, options) if _may_use_rfcs(paths, options) else []
        if not ids or accepts(text):  # then it was not the grammar that rejected it
            return
        helps = (each for each in ids[:_MAX_ERRATA] if accepts(text, each))
        if found := next(helps, None):
            yield f"note: verified erratum {found} makes it valid; pass --errata {found}"
        elif ids[1:] and accepts(text, *ids):
            listed = ", ".join(ids)
            yield f"note: verified errata {listed} make it valid; pass --errata verified"


def _is_small_file(file: str | None) -> bool:
    if not file or file == "-" or not os.path.isfile(file):
        return False
    return os.path.getsize(file) <= _MAX_INPUT


def _may_use_rfcs(paths: tuple[str, ...], options: Options) -> bool:
    named = (*paths, *options.imports, *options.overrides)
    return options.follow or any(re.match(r"rfc\d", each, re.I) for each in named)
