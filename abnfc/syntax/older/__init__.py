"""The notations that came before ABNF: those of RFC 822 and RFC 2616.

Both let white space stand between words and separators, and not within a word, but
their rules do not say which elements are words. `notations` tells which rules are in
these notations. `element_edges` tells what each element starts and ends with,
`space_between` what may stand between two such edges, and `implied_space` writes that
out as ABNF.
"""
