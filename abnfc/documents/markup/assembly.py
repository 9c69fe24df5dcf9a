"""Put a document together: its parts, with what they include, and code unfolded."""

from collections.abc import Iterable, Iterator, Sequence

from abnfc.documents import line_folding
from abnfc.documents.markup import block_languages
from abnfc.documents.markup.document_parts import Code, File, Include, Part
from abnfc.documents.markup.includes import Includes, Unavailable
from abnfc.documents.pages import Line
from abnfc.documents.sections import Doubt

NOT_INCLUDED = "not-included"
_NOT_READ = "what this includes was not read; if it has rules, pass --follow"


class Assembly:
    """With `all_code`, what code in other languages includes is read too."""

    def __init__(self, document: File, follow: bool, all_code: bool = False) -> None:
        self.includes = Includes(document)
        self.follow, self.all_code = follow, all_code

    def parts(self, parts: Iterable[Part]) -> Iterator[Part]:
        """These parts, with no include left among them or in their code."""
        for part in parts:
            if isinstance(part, Include):
                yield from self._markup(part)
            elif isinstance(part, Code):
                yield from self._code(part)
            else:
                yield part

    def _markup(self, include: Include) -> Iterator[Part]:
        if not include.reader or block_languages.of_file(include.target):
            yield from self._code(Code([include], ""))
        elif not self.follow:
            yield Doubt(include.span, _NOT_READ, NOT_INCLUDED)
        else:
            with self.includes.opened(include) as (file, _):
                yield from self.parts(include.reader(file))

    def _code(self, code: Code) -> Iterator[Part]:
        language = _language(code)
        is_abnf = block_languages.is_abnf(language)
        if not (is_abnf or block_languages.is_unmarked(language) or self.all_code):
            return
        lines: list[Line] = []
        for item in self._unfolded(code.lines):
            if isinstance(item, Line):
                lines.append(item)
            elif not self.follow:
                yield Doubt(item.span, _NOT_READ, NOT_INCLUDED)
            else:
                try:
                    lines += self._lines(item)
                except Unavailable as failure:
                    if is_abnf:
                        raise
                    message = failure.diagnostics[0].message
                    yield Doubt(item.span, message, NOT_INCLUDED)
        yield Code(lines, language)

    def _lines(self, include: Include) -> list[Line]:
        """In code, a reader finds nothing but further includes."""
        lines: list[Line] = []
        with self.includes.opened(include) as (file, numbers):
            found = include.reader(file) if include.reader else ()
            inner = {p.span.line: p for p in found if isinstance(p, Include)}
            for item in self._unfolded([inner.get(n) or file.row(n) for n in numbers]):
                lines += [item] if isinstance(item, Line) else self._lines(item)
        return lines

    def _unfolded(self, items: Sequence[Line | Include]) -> Iterator[Line | Include]:
        file = self.includes.open[-1].name
        numbered = [item[:2] if isinstance(item, Line) else (0, "-") for item in items]
        for index, text in line_folding.unfolded(file, numbered):
            item = items[index]
            yield item._replace(text=text) if isinstance(item, Line) else item


def _language(code: Code) -> str:
    if block_languages.is_unmarked(code.language):
        for item in code.lines:
            if isinstance(item, Include) and block_languages.of_file(item.target):
                return block_languages.of_file(item.target)
    return code.language
