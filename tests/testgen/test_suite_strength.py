"""The kinds of vector that a suite has, and the benchmark that measures them."""

import re

import pytest

import abnfc
from abnfc.link import Options, check_files
from abnfc.testgen.semantics import specify
from abnfc.testgen.suite import SuiteRequest, build
from tests.benchmarks import faults

GRAMMAR = """\
r = entry *("," entry)
entry = name "=" (1*DIGIT / "#" 4HEXDIG / %s"true")
name = 1*8%x61-7A
"""


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    (path := tmp_path_factory.mktemp("suite") / "g.abnf").write_text(GRAMMAR)
    grammar = check_files([str(path)], Options()).grammar
    return build(
        SuiteRequest(specify(abnfc.load(path), None), grammar, "r"), 1000
    ).vectors


@pytest.mark.parametrize(
    "pattern, valid",
    [
        (r"(^|,)[a-z]{8}=", True),  # the ends of a count
        (r"(^|,)[a-z]{9}=", False),
        (r"\{", False),  # just past a range
        (r"=256(,|$)", True),  # boundary values
        (r"=4294967296(,|$)", True),
        (r"#D800", True),
        (r"\d{257}", True),  # a long repeat
        (r",$", False),  # structural slips
        (r"==", False),
        (r"\n\Z", False),
        (r"=TRUE", False),
        ("[\u0660-\u0669]", False),  # look-alikes
        ("\uff1d", False),
        (r"[~|^]", False),  # a stray mark
        (r"^a=[^,]*,a=", True),  # names that clash
    ],
)
def test_a_kind_of_vector(vectors, pattern, valid):
    assert any(v.valid == valid and re.search(pattern, v.input) for v in vectors)


def test_the_benchmark_exposes_faults_only_with_inputs_that_tell():
    copy = faults.Copy(faults.PARSERS["ipaddress"])
    weak, strong = ["::1"], ["::1", "::12345", "::1234", "1::2::3", "::1.2.3.256"]
    copy.record(strong)
    planted = set(copy.faults())
    by_weak, by_strong = (
        {fault for fault in planted if copy.exposes(texts, fault)}
        for texts in (weak, strong)
    )
    assert by_weak < by_strong < planted
    assert [copy.outcome(text) for text in strong[:2]] == ["accept", "reject"]
