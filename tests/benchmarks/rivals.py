"""Rows that hold abnfc against the other ABNF tools."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from abnfc.grammar.core_rules import CORE
from tests.benchmarks import inputs
from tests.benchmarks.measuring import (
    Row,
    best,
    checked,
    fresh,
    matching,
    ms,
    seconds,
    speed_up,
    timing,
    visiting,
)
from tests.differential import peers

RUST = "python-abnf (Rust)"


def _file(grammar, scratch):
    """The same rules, in a layout that every peer takes."""
    core = {rule.name for rule in CORE.values()}  # python-abnf refuses restatements
    rules = [r.text for r in checked(grammar).rules.values() if r.name not in core]
    return peers.write_grammar(scratch / "peer.abnf", "\n".join(rules) + "\n")


@cache
def _go(scratch, *flags):
    return peers.go_abnf(scratch, limit=5, flags=flags)


def _rust(scratch):
    peer = peers.python_abnf(limit=60)
    if subprocess.run([sys.executable, "-c", "import abnf_rust"]).returncode:
        raise peers.NotInstalled("the package abnf[rust] is not installed")
    return peer


def _time(peer, file, rule, texts, rounds=3):
    def once():
        replies = peer.match(file, [(rule, text) for text in texts])
        assert all(
            reply.accepted for reply in replies
        ), f"{peer.name} rejected a valid input"
        return sum(reply.seconds for reply in replies)

    return min(once() for _ in range(rounds))


def python_abnf_time(scratch, grammar, rule, texts):
    return _time(_rust(scratch), _file(grammar, scratch), rule, texts)


def _oracle_time(scratch, file, rule, texts):
    """Its command on a folder of inputs, less the same on as many empty files."""

    def on(name, contents, status):
        folder = scratch / f"{rule}-{name}"
        folder.mkdir()
        for number, text in enumerate(contents):
            (folder / str(number)).write_bytes(text.encode())
        command = [
            peers.abnf_oracle().name,
            "match",
            file,
            "--rule",
            rule,
            "--dir",
            folder,
        ]

        def job():
            assert subprocess.run(command, capture_output=True).returncode == status

        return best(job, 3)

    return on("valid", texts, 0) - on("empty", [""] * len(texts), 1)


def _everyday():
    yield "2,000 URIs", "rfc3986", "URI", inputs.uris()
    yield "2,000 mail addresses", "rfc5322", "mailbox", inputs.mailboxes()


def everyday_python_abnf(scratch):
    for work, grammar, rule, texts in _everyday():
        theirs = python_abnf_time(scratch, grammar, rule, texts)
        yield speed_up(work, RUST, matching(grammar, rule, texts), theirs)


def everyday_go_abnf(scratch):
    for work, grammar, rule, texts in _everyday():
        theirs = _time(_go(scratch), _file(grammar, scratch), rule, texts)
        yield speed_up(work, "go-abnf", matching(grammar, rule, texts), theirs)


def everyday_abnf_oracle(scratch):
    for work, grammar, rule, texts in _everyday():
        theirs = _oracle_time(scratch, _file(grammar, scratch), rule, texts)
        yield speed_up(work, "abnf-oracle", matching(grammar, rule, texts), theirs)


def address_lists(scratch):
    (grammar, rule), texts = inputs.ADDRESS_LIST, inputs.address_lists()
    theirs = python_abnf_time(scratch, grammar, rule, texts)
    work = f"{len(texts)} abnfgen address lists"
    yield speed_up(work, RUST, matching(grammar, rule, texts), theirs)


def dhall(scratch):
    grammar, rule = inputs.DHALL
    texts = inputs.dhall_prelude()
    replies = _go(scratch).match(
        _file(grammar, scratch), [(rule, text) for text in texts]
    )
    done = {
        text: r.seconds for text, r in zip(texts, replies, strict=True) if r.accepted
    }
    work = f"Dhall's Prelude, {len(done)} of {len(texts)} files"
    ours = matching(grammar, rule, list(done), 3)
    yield speed_up(work, "go-abnf", ours, sum(done.values()))


def generating(scratch):
    """Both sides may repeat 16 times; our depth is the one that gives the likest length."""
    for work, grammar, rule in ("URIs", "rfc3986", "URI"), (
        "JSON",
        "rfc8259",
        "JSON-text",
    ):
        module, file = fresh(grammar), _file(grammar, scratch)
        runs = [_go(scratch, "-classic").generate(file, [rule], 2000) for _ in range(3)]
        made = [[reply for reply in run if reply.output is not None] for run in runs]
        length = sum(len(reply.output) for reply in made[0]) / len(made[0])
        theirs = (
            length * len(made[0]) / min(sum(r.seconds for r in run) for run in made)
        )

        def strings(depth, count=2000, module=module, rule=rule):
            generator = module.Generator(depth=depth, spread=16)
            return [generator.generate(rule) for _ in range(count)]

        gaps = {
            d: abs(len("".join(strings(d, 300))) / 300 - length) for d in range(2, 9)
        }
        depth = min(gaps, key=gaps.get)
        assert all(module.accepts(rule, text) for text in strings(depth))
        total = len("".join(strings(depth)))
        ours = total / best(lambda depth=depth, strings=strings: strings(depth))
        detail = (
            f"{ours:,.0f} characters/s at length {total / 2000:.0f};"
            f" theirs {theirs:,.0f} at {length:.0f}"
        )
        yield Row(f"generating {work}", "go-abnf's Generate", ours / theirs, detail)


def everyday_trees(scratch):
    """We visit every node; python-abnf only builds them."""
    six = ["scheme", "host", "port", "path-abempty", "query", "fragment"]
    for work, grammar, rule, texts in _everyday():
        theirs = python_abnf_time(scratch, grammar, rule, texts)
        ours = timing(grammar, visiting(rule, texts), 5)
        yield speed_up(f"trees of {work}", RUST, ours, theirs)
        if rule == "URI":
            ours = timing(grammar, visiting(rule, texts, keep=six), 5)
            yield speed_up(f"trees of {work}, six rules kept", RUST, ours, theirs)


def whole_process(scratch):
    """Both have their .pyc files, as after an install."""
    _rust(scratch)
    uri = inputs.uris(1)[0]
    script = (
        f"from abnf.grammars import rfc3986; rfc3986.Rule('URI').parse_all({uri!r})"
    )
    command = Path(sys.executable).with_name("abnfc")
    ours = [command, "match", "rfc3986", "--rule", "URI", "--input", uri]
    env = os.environ | {
        "PYTHONPYCACHEPREFIX": str(scratch / "pyc"),
        "PYTHONDONTWRITEBYTECODE": "",
    }

    def time(command, cache=""):
        settings = env | {"ABNFC_CACHE_DIR": str(cache)}
        return seconds(lambda: subprocess.run(command, env=settings, check=True))

    rounds = [
        (
            time([sys.executable, "-c", script]),
            time(ours, scratch / "cache"),
            time(ours),
        )
        for _ in range(20)
    ]
    theirs, *both = map(min, zip(*rounds, strict=True))
    for work, taken in zip(("later runs", "first run"), both, strict=True):
        detail = f"{ms(taken)}; theirs {ms(theirs)}"
        yield Row(
            f"`abnfc match` process, {work}",
            "a python-abnf script",
            taken / theirs,
            detail,
            is_cost=True,
        )
