"""From a checked grammar to a plan, to source, to a module."""
