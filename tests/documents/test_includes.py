import os
import socket
from pathlib import Path

import pytest

import abnfc
from abnfc.documents.grammar_text import read_file, read_text
from abnfc.documents.markup import includes
from abnfc.syntax.parser import parse


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write files into a folder `spec`, which is not the current one."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            (path := Path("spec", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return os.path.join("spec", next(iter(files)))

    return write


def followed(path):
    return parse(read_file(path, follow=True)).definitions


def refusal(path):
    with pytest.raises(abnfc.GrammarError) as caught:
        followed(path)
    return str(caught.value)


def xml(body, prologue=""):
    code = '<sourcecode type="abnf">a = b</sourcecode>'
    return f"{prologue}<rfc><middle><section>{code}\n{body}</section></middle></rfc>"


A = {
    "md": "# One\n```abnf\na = b\n```\n",
    "html": "<h2>One</h2><pre class=abnf>a = b</pre>\n",
    "bs": "# One\n<pre class=abnf>a = b</pre>\n",
    "rst": "One\n===\n\n.. code:: abnf\n\n   a = b\n\n",
    "adoc": "== One\n\n[source,abnf]\na = b\n\n",
}
# Each includes the file @ as code.
CODE = [
    ("md", "~~~ abnf\n{::include @}\n~~~"),
    ("md", "~~~\n{::include-fold @}\n~~~"),
    ("md", '<sourcecode type="abnf" src="@"/>'),
    ("xml", '<sourcecode type="abnf" src="@"/>'),
    ("xml", '<artwork type="abnf"><xi:include href="@" parse="text"/></artwork>'),
    ("xml", '<artwork type="abnf"><?rfc include="@"?></artwork>'),
    ("html", '<pre class="abnf" data-include="@" data-include-format="text"></pre>'),
    ("bs", "<pre class=include-code>\npath: @\nhighlight: abnf\n</pre>"),
    ("rst", ".. literalinclude:: @\n   :language: abnf"),
    ("rst", ".. include:: @\n   :code: abnf"),
    ("adoc", "[source,abnf]\n----\ninclude::@[]\n----"),
]
# Each includes markup that has a subsection.
MARKUP = [
    ("md", "{::include in/b.md}\n# Two", "## Sub\n```abnf\n b = c\n```"),
    (
        "html",
        '<div data-include="in/b.html"></div><h2>Two</h2>',
        "<h3>Sub</h3><pre class=abnf>\n\n b = c</pre>",
    ),
    (
        "bs",
        "<pre class=include>path: in/b.bs</pre>\n# Two",
        "## Sub\n```abnf\n b = c\n```",
    ),
    ("rst", ".. include:: in/b.rst\n\nTwo\n===", "Sub\n---\n.. code:: abnf\n\n b = c"),
    (
        "adoc",
        ":in: in\ninclude::{in}/b.adoc[leveloffset=+1]",
        "== Sub\n[source,abnf]\n b = c",
    ),
    *(
        (
            "xml",
            body,
            '<?xml version="1.0"?><t>&nbsp;</t><section><artwork type="abnf">\n b = c</artwork></section>',
        )
        for body in ['<xi:include href="in/b.xml"/>', '<?rfc include="in/b"?>', "&b;"]
    ),
]


def document(form, body):
    entity = '<!DOCTYPE rfc [<!ENTITY b SYSTEM "in/b.xml">]>'
    return xml(body, entity) if form == "xml" else A[form] + body


@pytest.mark.parametrize("form, body", CODE)
def test_code_is_included(write, form, body):
    text = document(form, body.replace("@", "in/b.abnf"))
    path = write({f"d.{form}": text, "in/b.abnf": "\ufeff; B\r\n b = c\r\n"})
    _, b = followed(path)
    assert (b.name, str(b.span), b.span.section) == ("b", "spec/in/b.abnf:2:2", "1")
    assert read_file(path, follow=True).included == ["spec/in/b.abnf"]
    unfollowed = read_file(path)
    assert [w.code for w in unfollowed.warnings] == ["not-included"]
    assert not unfollowed.included and len(parse(unfollowed).definitions) == 1


@pytest.mark.parametrize("form, body, inner", MARKUP)
def test_markup_is_included(write, form, body, inner):
    path = write({f"d.{form}": document(form, body), f"in/b.{form}": inner})
    _, b = followed(path)
    last = inner[: inner.index(" b = c")].count("\n") + 1
    assert (str(b.span), b.span.section) == (f"spec/in/b.{form}:{last}:2", "1.1")
    assert [w.code for w in read_file(path).warnings] == ["not-included"]


@pytest.mark.parametrize(
    "form, body",
    [
        ("md", "~~~ abnf\n{::include-lines3..3 @}\n~~~"),
        ("md", "~~~ abnf\n{::include-lines2...4 @}\n~~~"),
        ("bs", "<pre class=include-code>\npath: @\nshow: 2-4\n</pre>"),
        ("rst", ".. literalinclude:: @\n   :lines: 2,3"),
        ("rst", ".. literalinclude:: @\n   :start-after: tag::\n   :end-before: end::"),
        ("rst", ".. include:: @\n   :literal:\n   :start-line: 2\n   :end-line: 3"),
        ("adoc", "----\ninclude::@[tag=mine]\n----"),
        ("adoc", '----\ninclude::@[lines="2..3"]\n----'),
    ],
)
def test_a_part_of_a_file_is_included(write, form, body):
    rules = "x = y\n; tag::mine[]\nb = c\n; end::mine[]\nz = y\n"
    path = write({f"d.{form}": A[form] + body.replace("@", "b.abnf"), "b.abnf": rules})
    assert [(d.name, d.span.line) for d in followed(path)[1:]] == [("b", 3)]


def test_includes_nest_and_may_go_up_within_the_folder(write):
    files = {
        "d.adoc": "include::in/b.adoc[]",
        "in/b.adoc": "[source,abnf]\n----\ninclude::../c.abnf[]\n----",
        "c.abnf": "NOTE: '\\' line wrapping per RFC 8792\n\nc = DIG\\\n IT",
    }
    assert [each.name for each in followed(write(files))[0].branches] == ["DIGIT"]


@pytest.mark.parametrize("form, body", CODE)
@pytest.mark.parametrize("way", ["up", "absolute", "link", "linked folder", "prefix"])
def test_nothing_outside_the_folder_is_read(write, tmp_path, form, body, way):
    write({"../spec-2/outside.abnf": "b = c", "in/x": ""})
    Path("spec/link.abnf").symlink_to("../spec-2/outside.abnf")
    Path("spec/out").symlink_to("../spec-2")
    target = {
        "up": "in/../../spec-2/outside.abnf",
        "absolute": str(tmp_path / "spec-2/outside.abnf"),
        "link": "link.abnf",
        "linked folder": "out/outside.abnf",
        "prefix": "../spec-2/outside.abnf",
    }[way]
    path = write({f"d.{form}": document(form, body.replace("@", target))})
    assert "outside the document's folder" in refusal(path)


def test_a_link_within_the_folder_is_followed(write):
    write({"d.md": "~~~ abnf\n{::include link.abnf}\n~~~", "in/b.abnf": "b = c"})
    Path("spec/link.abnf").symlink_to("in/b.abnf")
    Path("alias").symlink_to("spec")
    assert [d.name for d in followed("alias/d.md")] == ["b"]


def test_a_url_is_never_read(write):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/b.abnf"
        for form, body in CODE:
            path = write({f"d.{form}": document(form, body.replace("@", url))})
            assert "a URL is never read" in refusal(path)
        table = f".. csv-table::\n   :url: {url}\n\n.. raw:: html\n   :url: {url}\n"
        assert len(followed(write({"d.rst": A["rst"] + table}))) == 1
        with pytest.raises(BlockingIOError):
            server.accept()


def test_what_cannot_hold_rules_need_not_be_there(write):
    body = """<references><xi:include href="absent.xml"/></references>
        <sourcecode type="json" src="absent.json"/><artwork src="absent.svg"/>
        <artwork src="absent.txt"/>"""
    (warning,) = read_file(write({"d.xml": xml(body)}), follow=True).warnings
    assert warning.message.startswith("cannot include absent.txt: No such file")


@pytest.mark.parametrize(
    "target, message",
    [
        ("absent.md", "spec/d.md:2:1: error: cannot include absent.md: No such file"),
        ("d.md", "it would include itself"),
        ("pipe", "not a regular file"),
        ("a\0b", "cannot include"),
        ("0.md", f"includes nest too deep: the limit is {includes.MAX_DEPTH}"),
        ("many.md", "too many includes"),
        ("twice.md", "too large"),
    ],
)
def test_includes_that_are_refused(write, monkeypatch, target, message):
    monkeypatch.setattr(includes, "MAX_COUNT", 50)
    monkeypatch.setattr(includes, "MAX_FILE_SIZE", 3000)
    files = {
        "d.md": f"\n{{::include {target}}}",
        **{f"{n}.md": f"{{::include {n + 1}.md}}" for n in range(20)},
        "many.md": "{::include empty.md}\n" * 51,
        "empty.md": "",
        "twice.md": "{::include big.md}\n" * 2,
        "big.md": "x" * 2000,
    }
    path = write(files)
    os.mkfifo("spec/pipe")
    assert message in refusal(path)


def test_a_document_whose_rules_are_all_included_is_not_empty(write):
    with pytest.raises(abnfc.GrammarError, match="--follow") as caught:
        read_file(write({"d.md": "~~~ abnf\n{::include b.abnf}\n~~~"}))
    assert caught.value.diagnostics[0].code == "not-included"


def test_text_has_no_folder(write):
    write({"b.abnf": "b = DIGIT"})
    with pytest.raises(abnfc.GrammarError, match="has no folder"):
        read_text("<grammar>", "~~~ abnf\n{::include spec/b.abnf}\n~~~", follow=True)


def test_standard_input_includes_from_the_current_folder(run):
    Path("b.abnf").write_text("b = DIGIT")
    text = "~~~ abnf\n{::include b.abnf}\n~~~"
    command = "match", "-", "--follow", "--rule", "b", "--input", "7"
    assert run(*command, input=text).exit_code == 0
    assert run(*command, input="b = ALPHA").exit_code == 1
