"""What is built on top of a compiled grammar."""
