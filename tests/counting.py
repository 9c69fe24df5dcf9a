"""A measure of work that is the same on every machine."""

import cProfile
import sys


def calls(job):
    """How many functions, built-in ones too, the job calls or resumes."""
    profile = cProfile.Profile()
    profile.runcall(job)
    return sum(entry.callcount for entry in profile.getstats())


def lines(job, is_counted):
    """How many lines the job runs in the functions whose names are counted."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace if is_counted(frame.f_code.co_name) else None

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        job()
    finally:
        sys.settrace(before)
    return count
