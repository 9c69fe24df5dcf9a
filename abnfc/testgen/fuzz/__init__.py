"""Hold a parser, the subject, against a rule of an emitted module, the oracle."""
