"""How abnfc is timed: from a freshly executed module, so that nothing is cached."""

import gc
import marshal
import time
import tracemalloc
from dataclasses import dataclass
from functools import cache

from abnfc.check import Options, check_files
from abnfc.compile import module
from abnfc.compile.instance import instance

ROUNDS = 15


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    ratio: float  # their time over ours, or ours over theirs if `target` is a ceiling
    target: float
    at_most: bool = False
    detail: str = ""
    also: bool = True  # whether the row's other conditions hold

    @property
    def holds(self):
        within = (
            self.ratio <= self.target if self.at_most else self.ratio >= self.target
        )
        return within and self.also


@dataclass(frozen=True)
class Timing:
    cold: float
    warm: float
    peak: int  # bytes allocated beside the input

    def __str__(self):
        return f"cold {ms(self.cold)}, warm {ms(self.warm)}, peak {mb(self.peak)}"


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def mb(size):
    return f"{size / 1e6:.1f} MB"


@cache
def checked(grammar):
    return check_files([str(grammar)], Options()).grammar


def fresh(grammar):
    """Compiled anew, as the interpreter also learns from running code."""
    return instance(marshal.loads(_code(grammar)))


@cache
def _code(grammar):
    return marshal.dumps(module.code(checked(grammar)))


def seconds(job):
    gc.collect()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best(job, rounds=ROUNDS):
    return min(seconds(job) for _ in range(rounds))


def matching(grammar, rule, texts, rounds=ROUNDS):
    """The best cold and warm pass over texts that must all be accepted."""

    def new_job():
        match = getattr(fresh(grammar), f"match_{rule.lower().replace('-', '_')}")

        def job():
            if not all(map(match, texts)):
                raise AssertionError(f"{rule} rejected a valid input")

        return job

    passes = [
        (seconds(job), seconds(job)) for job in (new_job() for _ in range(rounds))
    ]
    job = new_job()
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Timing(*map(min, zip(*passes, strict=True)), peak)
