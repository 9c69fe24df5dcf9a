"""The normal form of a grammar, and what can be computed from it."""
