"""Texts that a rule should take or refuse: where they are found, and whether it does."""
