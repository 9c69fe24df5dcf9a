"""Code from an RFC that asks for the BSD licence's text carries that text."""

import ast

import pytest

import abnfc
from abnfc.compile.header import header
from abnfc.compile.licences import BSD_LICENCE
from abnfc.documents import bundled_grammars
from abnfc.link import Options, check_files
from tests.shared_data import ROOT

RFC = """\
Request for Comments: 9999

   Copyright (c) 2020 IETF Trust and the persons identified as the
   document authors.  All rights reserved.  {}

1.  Syntax

   The syntax is given in ABNF [RFC5234].

      r = "a" s
      s = 1*DIGIT
"""
ASKS = "Code Components must include Simplified\n   BSD License text."


def head(tmp_path, *paths, **options):
    """The SPDX expression and the docstring of a module."""
    abnfc.build(*paths, output=tmp_path / "out.py", **options)
    source = (tmp_path / "out.py").read_text()
    spdx = source.partition("\n")[0].removeprefix("# SPDX-License-Identifier: ")
    return spdx, ast.get_docstring(ast.parse(source))


@pytest.mark.parametrize(
    "options", [{"parts": "match"}, {"tables": True}, {"runtime": "runtime.py"}]
)
def test_a_module_has_the_text_if_its_rfc_asks_for_it(tmp_path, options):
    rfc = tmp_path / "rfc9999.txt"
    rfc.write_text(RFC.format(ASKS))
    spdx, docstring = head(tmp_path, rfc, **options)
    assert spdx == "MIT-0 AND BSD-3-Clause"
    assert docstring.index("Copyright (c) 2020") < docstring.index(BSD_LICENCE)
    rfc.write_text(RFC.format(""))
    spdx, docstring = head(tmp_path, rfc, **options)
    assert spdx == "MIT-0" and "Redistribution" not in docstring


def test_rules_that_are_imported_from_several_rfcs_bring_the_text_once(tmp_path):
    (tmp_path / "g.abnf").write_text("r = token / unescaped\n")
    imports = ["rfc9110", "rfc8259"]
    spdx, docstring = head(
        tmp_path, tmp_path / "g.abnf", imports=imports, parts="match"
    )
    assert "BSD-3-Clause" in spdx and docstring.count(BSD_LICENCE) == 1
    assert "(c) 2022" in docstring and "(c) 2017" in docstring


def test_a_shared_runtime_has_no_rules_and_so_no_notice(tmp_path):
    spdx, _ = head(tmp_path, "rfc8259", start="int", runtime="runtime.py")
    runtime = (tmp_path / "runtime.py").read_text()
    assert "BSD" in spdx and "BSD" not in runtime
    assert runtime.startswith("# SPDX-License-Identifier: MIT-0\n")


@pytest.mark.parametrize("name", bundled_grammars.profile_names())
def test_a_profile_has_the_text_if_one_of_its_rfcs_asks_for_it(name):
    made = header(check_files([name], Options()), [name], Options(), [])
    notices = "\n".join(made.documents)
    assert "Copyright" in notices
    assert (BSD_LICENCE in notices) == (made.spdx == "MIT-0 AND BSD-3-Clause")
    if "BSD" in bundled_grammars.named(name).path.read_text("utf-8"):
        assert BSD_LICENCE in notices


def test_the_package_has_the_text():
    assert BSD_LICENCE in (ROOT / "LICENSE").read_text()
