"""Finding and fetching RFCs; their citations and errata."""
