"""Warnings about a grammar that is usable but may not be what its author meant."""
