"""python -m tests.benchmarks.faults: how many planted faults a set of inputs exposes.

A fault is one small change to a copy, in memory, of a real parser's source. An input
exposes it if the copy then accepts, rejects or crashes where the original does otherwise.
`abnfc suite` is measured against random inputs, as release 0.1.0 of `abnfc fuzz` sent them:
generated strings and near misses by turns.
"""

import ast
import gc
import importlib.util
import inspect
import random
import signal
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from types import ModuleType

import click

import abnfc
from abnfc.link import Options, check_files
from abnfc.testgen.semantics import specify
from abnfc.testgen.suite import SuiteRequest, build
from tests.shared_data import DATA

# A copy that takes longer on one input is taken to hang.
_HANG_SECONDS = 0.1


@dataclass(frozen=True)
class Parser:
    module: str  # whose source gets the faults
    grammar: str
    rule: str
    parse: Callable  # of the module and a text
    rejection: type = ValueError


def _json(module, text):
    """With the scanners that are written in Python."""
    from json.scanner import py_make_scanner

    if not hasattr(module, "decoder"):
        module.scanstring = module.py_scanstring
        module.decoder = module.JSONDecoder()
        module.decoder.scan_once = py_make_scanner(module.decoder)
    module.decoder.decode(text)


def _email(module, text):
    from email.errors import HeaderParseError, ObsoleteHeaderDefect

    try:
        address, rest = module.get_addr_spec(text)
    except HeaderParseError as error:
        raise ValueError from error
    if rest or not all(
        isinstance(d, ObsoleteHeaderDefect) for d in address.all_defects
    ):
        raise ValueError


def _timestamp(module, text):
    date = module._parse_isoformat_date(text[:10])
    module._check_date_fields(*date)
    module._check_time_fields(*module._parse_isoformat_time(text[11:]), 0)


def _mail_date(module, text):
    if module._parsedate_tz(text) is None:
        raise ValueError


def _request_line(module, text):
    """With a handler that has no connection."""
    handler = object.__new__(module.BaseHTTPRequestHandler)
    handler.raw_requestline, handler.rfile = text.encode() + b"\r\n", BytesIO(b"\r\n")
    handler.send_error = lambda *_: None
    if not handler.parse_request():
        raise ValueError


def _media_type(module, text):
    if module.parse_content_type_header(text).all_defects:
        raise ValueError


def _uri(module, text):
    return module.urlsplit(text).port


PARSERS = {
    "json": Parser("json.decoder", "rfc8259", "JSON-text", _json),
    "tomllib": Parser(
        "tomllib._parser",
        str(DATA / "grammars/toml.abnf"),
        "toml",
        lambda m, t: m.loads(t),
    ),
    "ipaddress": Parser(
        "ipaddress", "rfc3986", "IPv6address", lambda m, t: m.IPv6Address(t)
    ),
    "datetime": Parser(
        "_pydatetime" if sys.version_info >= (3, 12) else "datetime",
        "rfc3339",
        "date-time",
        _timestamp,
    ),
    "urllib": Parser("urllib.parse", "rfc3986", "URI-reference", _uri),
    "email": Parser("email._header_value_parser", "rfc5322", "addr-spec", _email),
    "parsedate": Parser("email._parseaddr", "rfc5322", "date-time", _mail_date),
    # Kept out of all tuning, to show whether the suite's strength carries over.
    "request": Parser("http.server", "rfc9112", "request-line", _request_line),
    "media-type": Parser(
        "email._header_value_parser", "rfc9110", "media-type", _media_type
    ),
}

_SWAPS = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.And: ast.Or,
    ast.Or: ast.And,
}


@dataclass(frozen=True, eq=False)
class Fault:
    function: ast.FunctionDef
    line: int  # where its statement begins
    node: ast.AST
    attribute: str
    value: object

    def __str__(self):
        with _planted(self):
            return f"{self.line}: {ast.unparse(self.node)[:70]!r}"


def _changes(node):
    """(Attribute, new value) for each fault that can be planted in a node."""
    match node:
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                if type(op) in _SWAPS:
                    yield "ops", [*ops[:index], _SWAPS[type(op)](), *ops[index + 1 :]]
        case ast.BoolOp(op=op):
            yield "op", _SWAPS[type(op)]()
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value)):
            yield from (("value", value + 1), ("value", value - 1))
        case ast.Constant(value=str(value)) if 0 < len(value) <= 4:
            yield "value", value[:-1] + chr(ord(value[-1]) + 1)
        case ast.Raise():
            yield "__class__", ast.Pass


def _faults(tree):
    """The faults in the bodies of functions and methods, but not in their messages."""
    scopes = [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]
    for function in (node for scope in scopes for node in scope.body):
        if isinstance(function, ast.FunctionDef):
            todo = [(statement, 0) for statement in function.body]
            for node, line in todo:
                line = node.lineno if isinstance(node, ast.stmt) else line
                yield from (Fault(function, line, node, *c) for c in _changes(node))
                if not isinstance(node, ast.Raise | ast.Assert):
                    todo += [(child, line) for child in ast.iter_child_nodes(node)]


@contextmanager
def _planted(fault):
    original = getattr(fault.node, fault.attribute)
    setattr(fault.node, fault.attribute, fault.value)
    try:
        yield
    finally:
        setattr(fault.node, fault.attribute, original)


class _Hang(BaseException):
    pass


def _hang(*_):
    raise _Hang


@contextmanager
def _time_limit():
    """Without the garbage collector, whose pause would count as a hang."""
    gc.disable()
    signal.signal(signal.SIGVTALRM, _hang)
    signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        gc.enable()


class Copy:
    """A private copy of a parser, in which one fault at a time is planted."""

    def __init__(self, parser):
        self.parser, self.file = parser, f"<copy of {parser.module}>"
        spec = importlib.util.find_spec(parser.module)
        source = spec.loader.get_source(parser.module)
        self.tree = ast.parse(source.replace("from _datetime ", "from _no_C_module "))
        self.module = ModuleType(parser.module)
        self.module.__package__ = spec.parent
        exec(compile(self.tree, self.file, "exec"), vars(self.module))
        self.outcomes, self.reached_by = {}, defaultdict(set)

    def outcome(self, text):
        getattr(self.module, "clear_cache", int)()
        try:
            with _time_limit():
                self.parser.parse(self.module, text)
        except self.parser.rejection:
            return "reject"
        except (Exception, _Hang):
            return "crash"
        return "accept"

    def record(self, texts):
        """Note what the original does with each text, and which lines it runs."""

        def trace(frame, event, _):
            if frame.f_code.co_filename != self.file:
                return None
            self.reached_by[frame.f_lineno].add(text)
            return trace

        for text in texts:
            if text not in self.outcomes:
                self.outcomes[text] = self.outcome(text)
                sys.settrace(trace)
                self.outcome(text)
                sys.settrace(None)

    def faults(self):
        """Those on a line that a recorded text runs."""
        return [fault for fault in _faults(self.tree) if self.reached_by[fault.line]]

    def exposes(self, texts, fault):
        function, reaching = self._function(fault.function), self.reached_by[fault.line]
        original = function.__code__
        with _planted(fault):
            function.__code__ = self._code(fault.function, original)
        try:
            return any(
                self.outcome(t) != self.outcomes[t] for t in texts if t in reaching
            )
        finally:
            function.__code__ = original

    def _function(self, definition):
        owner = self.module
        for node in self.tree.body:
            if isinstance(node, ast.ClassDef) and definition in node.body:
                owner = getattr(owner, node.name)
        found = vars(owner)[definition.name]
        return inspect.unwrap(getattr(found, "fget", found))

    def _code(self, definition, original):
        """Compiled inside a class if it uses `super()`, which needs the class's cell."""
        if original.co_freevars:
            [wrapper] = ast.parse("class Owner: pass").body
            wrapper.body, definition = [definition], wrapper
        code = compile(ast.Module([definition], []), self.file, "exec")
        while code.co_name != original.co_name:
            code = [c for c in code.co_consts if inspect.iscode(c)][-1]
        return code


def random_inputs(module, rule, count, seed):
    """Distinct valid strings and near misses, by turns."""
    valid = module.Generator(seed, coverage=True)
    invalid = module.Generator(f"near misses {seed}")
    texts = {}
    while len(texts) < count:
        texts[(invalid.near_miss if len(texts) % 2 else valid.generate)(rule)] = None
    return list(texts)


def suite_inputs(module, parser, count, seed):
    grammar = check_files([parser.grammar], Options()).grammar
    return [
        v.input
        for v in build(
            SuiteRequest(specify(module, None), grammar, parser.rule, seed=seed), count
        ).vectors
    ]


def measure(parser, most, seed):
    """How many faults were planted, and those that each set of inputs exposes."""
    module = abnfc.load(parser.grammar)
    fuzzed = random_inputs(module, parser.rule, 10_000, seed)
    suite = suite_inputs(module, parser, 1000, seed)
    copy = Copy(parser)
    copy.record([*fuzzed, *suite])
    faults = copy.faults()
    faults = random.Random(seed).sample(faults, min(most, len(faults)))
    by_few = {f for f in faults if copy.exposes(fuzzed[:1000], f)}
    by_many = {f for f in faults if f in by_few or copy.exposes(fuzzed[1000:], f)}
    return len(faults), by_few, by_many, {f for f in faults if copy.exposes(suite, f)}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(PARSERS)))
@click.option("--faults", "most", default=200, help="At most this many in each parser.")
@click.option("--seed", default=0)
def main(names, most, seed):
    """Print a Markdown table for all parsers, or for the named ones."""
    print(
        "| Parser | Faults | 1,000 random | 10,000 random | 1,000 of `suite` | Only random | Only `suite` |"
    )
    print("|---" * 7 + "|")
    for name in names or PARSERS:
        planted, few, many, suite = measure(PARSERS[name], most, seed)
        counts = map(len, (few, many, suite, many - suite, suite - many))
        print(f"| `{name}` | {planted} | {' | '.join(map(str, counts))} |", flush=True)


if __name__ == "__main__":
    main()
