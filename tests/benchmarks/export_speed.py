"""The exported Go validator beside what a Go programmer would use in its place."""

import shutil

from abnfc.export.export_job import ExportJob
from abnfc.export.formats import export
from abnfc.export.regex import regex
from abnfc.export.regex.dialects import DIALECTS
from tests.benchmarks import inputs
from tests.benchmarks.measuring import Row, checked
from tests.differential.peers import NotInstalled
from tests.export.consumers import DRIVERS, output


def go_validator(scratch):
    if not shutil.which("go"):
        raise NotInstalled("Go is not installed")
    grammar, uris = checked("rfc3986"), inputs.uris()
    (scratch / "uri.go").write_text(export(ExportJob(grammar, ("uri",)), "go"), "utf-8")
    shutil.copy(DRIVERS / "uri_speed.go", scratch)
    lines = "\n".join([regex(grammar, "uri", DIALECTS["re2"]).pattern, *uris])
    times = output(scratch, "go", "run", "uri_speed.go", "uri.go", input=lines)
    ours, *theirs = (float(each) * 1e9 / len(uris) for each in times.split())
    rivals = ["Go's `regexp` on the exported pattern", "`net/url`, which also parses"]
    for rival, time in zip(rivals, theirs, strict=True):
        detail = f"{ours:,.0f} ns a URI; theirs {time:,.0f} ns"
        yield Row(f"{len(uris):,} URIs, exported to Go", rival, time / ours, detail)
