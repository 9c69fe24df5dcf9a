"""Rows for table modules, each from a module that has just been imported."""

import json
import os
import subprocess
import sys
from functools import partial

import abnfc
from abnfc.compile.module_object import instance
from tests.benchmarks import inputs, rivals
from tests.benchmarks.measuring import ROUNDS, Row, accepting, best, ms, seconds

_TIMED_IMPORT = (
    "import time; start = time.perf_counter(); import {};"
    " print(time.perf_counter() - start)"
)


def _cold(scratch, grammar, rule, texts):
    """The best time to match the texts with a module that has matched nothing yet."""
    path, job = scratch / "tables.py", accepting(rule, texts)
    abnfc.build(grammar, output=path, tables=True, start=rule)
    modules = (
        instance([compile(path.read_text(), path, "exec")]) for _ in range(ROUNDS)
    )
    return min(seconds(partial(job, module)) for module in modules)


def _against_python_abnf(scratch, work, grammar, rule, texts):
    theirs = rivals.python_abnf_time(scratch, grammar, rule, texts)
    ours = _cold(scratch, grammar, rule, texts)
    detail = f"cold {ms(ours)}; theirs {ms(theirs)}"
    return Row(f"{work}, `--tables`", rivals.RUST, theirs / ours, detail)


def table_uris(scratch):
    yield _against_python_abnf(scratch, "2,000 URIs", "rfc3986", "URI", inputs.uris())


def table_address_lists(scratch):
    texts = inputs.address_lists()
    work = f"{len(texts)} abnfgen address lists"
    yield _against_python_abnf(scratch, work, *inputs.ADDRESS_LIST, texts)


def table_json(scratch):
    for kind, make in ("nested", inputs.nested_json), (
        "non-ASCII",
        inputs.international_json,
    ):
        text = make(1_000_000)
        ours = _cold(scratch, *inputs.JSON, [text])
        theirs = best(partial(json.loads, text))
        work = f"1 MB of {kind} JSON, `--tables`"
        detail = f"cold {ms(ours)}; theirs {ms(theirs)}"
        yield Row(work, "`json.loads`", ours / theirs, detail, is_cost=True)


def table_import(scratch):
    """Each in a new process, and with its .pyc file."""
    abnfc.build("rfc3986", output=scratch / "uri_tables.py", tables=True, start="URI")
    abnfc.build("rfc3986", output=scratch / "uri_full.py", start="URI")
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}

    def once(name):
        command = [sys.executable, "-c", _TIMED_IMPORT.format(name)]
        return float(subprocess.check_output(command, cwd=scratch, env=env))

    rounds = [(once("uri_tables"), once("uri_full")) for _ in range(ROUNDS)]
    ours, full = map(min, zip(*rounds, strict=True))
    work, detail = (
        "importing the URI module, `--tables`",
        f"{ms(ours)} against {ms(full)}",
    )
    yield Row(work, "the full module", ours / full, detail, is_cost=True)
