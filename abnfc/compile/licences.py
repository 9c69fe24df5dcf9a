"""The notices and licence terms that a file made from some documents has to carry."""

import textwrap
from collections.abc import Iterable

from abnfc.rfcs.provenance import Document

# From section 4.c of the IETF Trust's Legal Provisions. RFCs call it the Simplified or
# the Revised BSD License, and both names mean this text.
BSD_LICENCE = """\
Redistribution and use in source and binary forms, with or without
modification, are permitted provided that the following conditions are met:

- Redistributions of source code must retain the above copyright notice, this
  list of conditions and the following disclaimer.

- Redistributions in binary form must reproduce the above copyright notice,
  this list of conditions and the following disclaimer in the documentation
  and/or other materials provided with the distribution.

- Neither the name of Internet Society, IETF or IETF Trust, nor the names of
  specific contributors, may be used to endorse or promote products derived
  from this software without specific prior written permission.

THIS SOFTWARE IS PROVIDED BY THE COPYRIGHT HOLDERS AND CONTRIBUTORS "AS IS"
AND ANY EXPRESS OR IMPLIED WARRANTIES, INCLUDING, BUT NOT LIMITED TO, THE
IMPLIED WARRANTIES OF MERCHANTABILITY AND FITNESS FOR A PARTICULAR PURPOSE
ARE DISCLAIMED. IN NO EVENT SHALL THE COPYRIGHT OWNER OR CONTRIBUTORS BE
LIABLE FOR ANY DIRECT, INDIRECT, INCIDENTAL, SPECIAL, EXEMPLARY, OR
CONSEQUENTIAL DAMAGES (INCLUDING, BUT NOT LIMITED TO, PROCUREMENT OF
SUBSTITUTE GOODS OR SERVICES; LOSS OF USE, DATA, OR PROFITS; OR BUSINESS
INTERRUPTION) HOWEVER CAUSED AND ON ANY THEORY OF LIABILITY, WHETHER IN
CONTRACT, STRICT LIABILITY, OR TORT (INCLUDING NEGLIGENCE OR OTHERWISE)
ARISING IN ANY WAY OUT OF THE USE OF THIS SOFTWARE, EVEN IF ADVISED OF THE
POSSIBILITY OF SUCH DAMAGE."""


def spdx(documents: Iterable[Document]) -> str:
    """What follows "SPDX-License-Identifier:" in code that is made from them."""
    return "MIT-0 AND BSD-3-Clause" if any(map(_asks_for_bsd, documents)) else "MIT-0"


def notice_lines(documents: Iterable[Document]) -> list[str]:
    """Each published document with its hash and copyright, then any licence it asks for."""
    published = [each for each in documents if not each.is_plain_grammar]
    lines = []
    for document in published:
        lines += [document.name, f"    sha256 {document.sha256}"]
        lines += [f"    {line}" for line in textwrap.wrap(document.notice, 76)]
    return [*lines, *licence_lines(published)]


def licence_lines(documents: Iterable[Document]) -> list[str]:
    """What must follow their copyright notices: nothing, or a blank line and a text."""
    if not any(map(_asks_for_bsd, documents)):
        return []
    return ["", "The BSD License that is named above:", "", *BSD_LICENCE.splitlines()]


def _asks_for_bsd(document: Document) -> bool:
    return "BSD License" in document.notice
