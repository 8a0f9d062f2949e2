"""Claims written in LaTeX. A formula is translated to plain text, or refused; never guessed."""
