"""Finding rules in documents whose markup sets code apart."""
