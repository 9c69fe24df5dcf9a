"""A grammar in another form."""
