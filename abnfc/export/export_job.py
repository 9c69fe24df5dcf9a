"""What is to be exported, as each format's planner receives it."""

from dataclasses import dataclass

from abnfc.grammar.model import Grammar


@dataclass(frozen=True)
class ExportJob:
    grammar: Grammar
    keys: tuple[str, ...]  # of the rules that were asked for
    about: tuple[str, ...] = ()  # lines: the source, how to regenerate, the notices
    octets: bool = False  # whether input is octets rather than UTF-8
    package: str = "main"  # for Go
    file_stem: str = ""  # of the output, if it is a file
