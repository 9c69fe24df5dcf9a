"""Rows that hold trees against the parsers that people use instead."""

from functools import partial
from urllib.parse import urlsplit

from tests.benchmarks import inputs
from tests.benchmarks.inputs import JSON, TOML
from tests.benchmarks.measuring import Row, best, cost, ms, speed_up, timing, visiting
from tests.differential.peers import NotInstalled

_LARK_JSON = r"""
value: object | array | STRING | NUMBER | "true" | "false" | "null"
object: "{" (member ("," member)*)? "}"
member: STRING ":" value
array: "[" (value ("," value)*)? "]"
%import common.ESCAPED_STRING -> STRING
%import common.SIGNED_NUMBER -> NUMBER
%import common.WS
%ignore WS
"""
_TOML_KEPT = ["key", "val", "table"]


def _visited(grammar, rule, text, rounds=5, **options):
    return timing(grammar, visiting(rule, [text], **options), rounds)


def json_trees(scratch):
    try:
        from lark import Lark
    except ImportError:
        raise NotInstalled("the package lark is not installed") from None
    text, parser = inputs.nested_json(300_000), Lark(
        _LARK_JSON, start="value", parser="lalr"
    )
    ours = _visited(*JSON, text, keep=["value", "member"])
    work = "300 KB of nested JSON, values and members kept"
    yield speed_up(work, "lark (LALR)", ours, best(partial(parser.parse, text), 5))


def toml_trees(scratch):
    import tomllib

    for work, size, options, rounds in (
        (
            "200 KB of TOML, keys, values and tables kept",
            200_000,
            {"keep": _TOML_KEPT},
            5,
        ),
        ("1 MB of TOML, the same kept", 1_000_000, {"keep": _TOML_KEPT}, 3),
        ("1 MB of TOML, every node", 1_000_000, {}, 1),
    ):
        text = inputs.toml(size)
        ours = _visited(*TOML, text, rounds, **options)
        theirs = best(partial(tomllib.loads, text), 5)
        yield speed_up(work, "`tomllib.loads`", ours, theirs)


def captures(scratch):
    texts = inputs.uris()

    def split():
        return [(parts.hostname, parts.port) for parts in map(urlsplit, texts)]

    def capture(module):
        return [module.captures("URI", text, ["host", "port"]) for text in texts]

    ours, theirs = timing("rfc3986", capture), best(split)
    work = "`captures` of 2,000 URIs' hosts and ports, warm"
    yield Row(work, "`urlsplit`", theirs / ours.warm, f"{ours}; theirs {ms(theirs)}")


def tree_growth(scratch):
    def mailbox(size):
        return visiting("mailbox", ["a" * size + "@b.example"])

    def message(size):
        return visiting("message", [inputs.message(size)])

    def one_list(size):
        return lambda module: module.is_ambiguous("s", "1," * (size // 2) + "1")

    def cookie(size):
        text = inputs.request(size)
        return lambda module: module.is_ambiguous("HTTP-message", text)

    for work, grammar, job, size in (
        ("the tree of a `mailbox` of 100 KB", "rfc5322", mailbox, 100_000),
        ("the tree of a 1 MB mail with one long line", "rfc5322", message, 1_000_000),
        (
            '`is_ambiguous`, `s = n ["," s]`, 100 KB',
            's = n ["," s]\nn = 1*DIGIT',
            one_list,
            100_000,
        ),
        ("`is_ambiguous`, a request with a 100 KB cookie", "rfc9112", cookie, 100_000),
    ):
        small, large = (timing(grammar, job(n), 2) for n in (size // 4, size))
        yield cost(work, "a quarter of it", large, small.cold)
