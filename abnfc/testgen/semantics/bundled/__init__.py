"""Semantics that come with abnfc, each named after its grammar."""
