"""Compare parsers (the subjects) with a rule of an emitted module (the oracle)."""
