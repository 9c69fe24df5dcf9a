"""One file for each command, which defines it as `command`."""
