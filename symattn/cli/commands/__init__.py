"""One module for each command. Each defines `command`, and imports what is heavy inside it."""
