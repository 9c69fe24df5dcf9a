"""From text to a syntax tree and back; from documents to grammar text."""
