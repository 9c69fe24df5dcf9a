"""Every judgement that is made from a document's English."""
