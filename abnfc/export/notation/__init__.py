"""Rewrite a grammar for a notation that lacks some of ABNF's forms, and spell it."""
