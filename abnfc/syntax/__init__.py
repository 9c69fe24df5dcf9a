"""From ABNF text to a syntax tree and back, with the notations that came before ABNF."""
