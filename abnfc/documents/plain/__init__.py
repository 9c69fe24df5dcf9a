"""Finding rules in plain text, where nothing marks them."""
