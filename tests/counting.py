"""A measure of work that is the same on every machine."""

import cProfile


def calls(job):
    """How many functions, built-in ones too, the job calls or resumes."""
    profile = cProfile.Profile()
    profile.runcall(job)
    return sum(entry.callcount for entry in profile.getstats())
