"""Compile ABNF grammars to standalone Python modules."""
