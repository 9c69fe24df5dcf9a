"""The harness itself, with abnfc modules standing in for peers."""

from dataclasses import dataclass

import pytest

import abnfc
from tests.differential.__main__ import Results, run_grammar
from tests.differential.comparing import Specimen
from tests.differential.peers import Reply


@dataclass
class Peer:
    name: str
    answer: object
    generates = False

    def load(self, grammar):
        self.module = abnfc.load(grammar)

    def match(self, grammar, cases):
        return [Reply(self.answer(self.module, *case)) for case in cases]


def results_of(tmp_path, answer):
    (path := tmp_path / "g.abnf").write_text('r = 1*DIGIT ["." 1*DIGIT]\n')
    (folder := tmp_path / "work").mkdir()
    return run_grammar(str(path), folder, [Peer("go-abnf", answer)], 40, 0, 6)


def test_a_right_peer_agrees(tmp_path):
    results = results_of(
        tmp_path, lambda module, rule, text: module.accepts(rule, text)
    )
    assert [tally.agreed for tally in results.tallies] == [40]
    assert results.status(["go-abnf"]) == 0
    assert results.status(["go-abnf", "python-abnf"]) == 2


def test_a_bug_is_reduced_and_put_to_the_reference(tmp_path):
    results = results_of(
        tmp_path, lambda m, rule, t: m.accepts(rule, t) and "." not in t
    )
    [line] = results.unexplained
    assert 'rejected "0.0"' in line and "reference accepted" in line
    assert results.status([]) == 1


def test_silence_is_not_agreement(tmp_path):
    assert results_of(tmp_path, lambda *_: None).status([]) == 2
    assert Results().status([]) == 2


@pytest.mark.parametrize("name", ["rfc8259", "rfc9112"])
def test_flattening_keeps_the_language(tmp_path, name):
    specimen = Specimen(name, tmp_path)
    plain = abnfc.load(specimen.plain, strict=True)
    for rule, text in specimen.cases(10, 0, depth=6):
        verdict = plain.accepts(specimen.plain_names[rule.lower()], text)
        assert verdict == specimen.module.accepts(rule, text)
