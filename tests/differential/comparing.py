"""Put one grammar to one peer, and reduce what it answers differently."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import abnfc
from abnfc.documents import bundled_grammars
from abnfc.grammar.analysis import reachable
from abnfc.link import Options, check_files
from abnfc.testgen.fuzz.fuzz_inputs import Inputs, Vocabulary
from abnfc.testgen.fuzz.fuzz_model import Answer, Oracle
from abnfc.testgen.fuzz.input_structure import simplicity, texts_by_rule
from abnfc.testgen.fuzz.shrinking import Shrinker
from abnfc.testgen.fuzz.subject_panel import Panel, SubjectView
from abnfc.testgen.fuzz.subject_pool import Subject, SubjectSettings
from tests.differential.flatten import flatten, plain_names
from tests.differential.peers import CannotLoad, Reply, write_grammar

VERDICTS = {True: "accepted", False: "rejected", None: "undecided"}


class Specimen:
    """A grammar, with the files in which peers get it."""

    def __init__(self, argument, folder):
        self.name = Path(argument).stem
        self.module = abnfc.load(argument)
        self.grammar = grammar = check_files([argument], Options()).grammar
        self.plain_names = plain_names(grammar)
        self.plain = write_grammar(
            Path(folder, f"{self.name}-plain.abnf"), flatten(grammar)
        )
        # The file as written also tests our reading of it, which flattening takes on trust.
        standard = bundled_grammars.find(argument)
        text = (standard.path if standard else Path(argument)).read_text("utf-8")
        self.written = None
        with suppress(abnfc.GrammarError):
            if not (standard and standard.imports):
                abnfc.loads(text, strict=True)
                self.written = write_grammar(Path(folder, f"{self.name}.abnf"), text)

    def oracle(self, rule):
        return Oracle(self.module, rule)

    def reaches(self, rule, keys):
        return not reachable(self.grammar, [rule.lower()]).rules.keys().isdisjoint(keys)

    def cases(self, count, seed, **options):
        """Valid strings and near misses of every rule, as (rule, text)."""
        cases = []
        for rule in self.module.RULES:
            inputs = Inputs(self.oracle(rule), seed, options)
            inputs.add_generated(count)
            cases += [(rule, text) for text in inputs.sources]
        return cases


class Seat:
    """A peer with a grammar that it has loaded. May raise `CannotLoad`."""

    def __init__(self, peer, specimen):
        self.peer, self.specimen = peer, specimen
        self.refusal = ""  # of the grammar as written
        self._file, self._names = specimen.plain, specimen.plain_names
        if specimen.written:
            try:
                peer.load(specimen.written)
                self._file, self._names = specimen.written, {}
            except CannotLoad as error:
                self.refusal = str(error).strip()
        self._left_out = set()
        try:
            if self.flattened:
                peer.load(self._file)
        except CannotLoad as error:
            self._leave_out(re.findall(r"left recursion: (\S+)", str(error)))

    def _leave_out(self, refused):
        """abnf-oracle refuses a whole grammar for one left-recursive rule."""
        specimen, grammar = self.specimen, self.specimen.grammar
        self._left_out = {k for k in grammar.rules if specimen.reaches(k, refused)}
        path = self._file.with_name(f"{specimen.name}-part.abnf")
        self._file = write_grammar(path, flatten(grammar, self._left_out))
        self.peer.load(self._file)

    @property
    def flattened(self):
        return bool(self._names)

    def match(self, cases):
        asked = [
            (self._names.get(rule.lower(), rule), text)
            for rule, text in cases
            if rule.lower() not in self._left_out
        ]
        replies = iter(self.peer.match(self._file, asked))
        refusal = Reply(error="left recursion")
        return [
            refusal if r.lower() in self._left_out else next(replies) for r, _ in cases
        ]

    def verdict(self, rule, text):
        return self.match([(rule, text)])[0].accepted

    def generate(self, count):
        """Each (rule, reply) once."""
        rules = [
            r for r in self.specimen.module.RULES if r.lower() not in self._left_out
        ]
        names = [self._names.get(rule.lower(), rule) for rule in rules]
        replies = self.peer.generate(self._file, names, count)
        asked = (rule for rule in rules for _ in range(count))
        distinct = {
            (r, reply.output): reply for r, reply in zip(asked, replies, strict=True)
        }
        return [(rule, reply) for (rule, _), reply in distinct.items()]


@dataclass(frozen=True)
class Disagreement:
    peer: str
    grammar: str
    rule: str
    input: str
    ours: bool
    only_generated: bool = False  # the peer made it, and does not accept it itself


@dataclass
class Tally:
    peer: str
    grammar: str
    agreed: int = 0
    undecided: Counter = field(default_factory=Counter)  # by reason
    differing: list = field(default_factory=list)

    @property
    def compared(self):
        return self.agreed + len(self.differing)

    def add(self, oracle, text, theirs, why=""):
        """`theirs` is the peer's verdict; a string that it generated counts as accepted."""
        if theirs is None:
            self.undecided[why or "no answer"] += 1
        elif (ours := oracle.verdict(text)) is None:
            self.undecided["abnfc: undecided"] += 1
        elif ours == theirs:
            self.agreed += 1
        else:
            self.differing.append(
                Disagreement(self.peer, self.grammar, oracle.rule, text, ours)
            )


def compare(seat, cases, count):
    """The peer judges `cases`, and we judge `count` strings a rule of its making."""
    specimen = seat.specimen
    tally = Tally(seat.peer.name, specimen.name)
    for (rule, text), reply in zip(cases, seat.match(cases), strict=True):
        tally.add(specimen.oracle(rule), text, reply.accepted, reply.error)
    for rule, reply in seat.generate(count) if seat.peer.generates else ():
        claim = None if reply.output is None else True
        tally.add(specimen.oracle(rule), reply.output, claim, reply.error)
    return tally


class SeatSubject(Subject):
    def __init__(self, seat, oracle):
        super().__init__(seat.peer.name, SubjectSettings(oracle))
        self.seat, self.rule = seat, oracle.rule

    def answers(self, texts):
        for text in texts:
            yield Answer(VERDICTS[self.seat.verdict(self.rule, text)])


def reduce(seat, disagreement):
    """The smallest input found on which both verdicts hold."""
    oracle = seat.specimen.oracle(disagreement.rule)
    panel = Panel(oracle, [SeatSubject(seat, oracle)])
    [case] = panel.send([disagreement.input])
    if not case.kind:
        return replace(disagreement, only_generated=True)
    parts = texts_by_rule(oracle, [case.text])
    donors = {name: min(texts, key=simplicity) for name, texts in parts.items()}
    shrinker = Shrinker(SubjectView(panel), case, donors, Vocabulary(oracle, {}))
    for texts in shrinker.run():
        list(panel.send(texts))
    return replace(disagreement, input=shrinker.case.text)
