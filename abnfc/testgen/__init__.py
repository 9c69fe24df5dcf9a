"""Test data for parsers: mutations, semantics, samples, suites and fuzzing."""
