"""Puts python-abnf behind the line protocol described in peers.py."""

import json
import signal
import sys
import time
from pathlib import Path

import abnf


class Rules(abnf.Rule):
    pass


def load(path):
    Rules.load_grammar(Path(path).read_bytes().decode(), strict=False)
    return {}


def match(rule, text):
    try:
        Rules.get(rule).parse_all(text)
    except abnf.ParseError as error:
        # It reports its nesting limit as a rejection.
        if isinstance(error.__cause__, RecursionError):
            return {"error": "nesting limit"}
        return {"accepted": False}
    return {"accepted": True}


def serve(function, *arguments):
    start = time.perf_counter()
    try:
        reply = function(*arguments)
    except Exception as error:
        reply = {"error": f"{type(error).__name__}: {error}"}
    reply["seconds"] = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    print(json.dumps(reply), flush=True)
    return "error" not in reply


def main(limit, path):
    if serve(load, path):
        for request in map(json.loads, sys.stdin):
            # Native code runs no handlers, so the alarm is left to end the process.
            signal.setitimer(signal.ITIMER_REAL, float(limit))
            serve(match, request["rule"], request["input"])


if __name__ == "__main__":
    main(*sys.argv[1:])
