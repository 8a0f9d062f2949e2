"""Users' text made safe to show."""

import unicodedata


def printable(text: str) -> str:
    """The text with control and direction characters spelt out, so a terminal cannot obey them."""
    return "".join(
        ascii(char)[1:-1] if char != "\n" and unicodedata.category(char)[0] == "C" else char
        for char in text
    )
