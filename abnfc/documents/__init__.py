"""Finding the grammar text in files: plain grammars, RFC text and markup languages."""
