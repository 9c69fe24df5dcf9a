"""The notations that came before ABNF: those of RFC 822 and RFC 2616.

Both let white space stand between words and separators, and not within a word, but
their rules do not say which is which. `notations` tells which rules are in them,
`edges` what each element starts and ends with, `gaps` what may stand between two such
edges, and `spacing` writes that out as ABNF.
"""
