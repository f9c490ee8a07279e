"""Users' text stays text, wherever we write it."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With control characters spelled out, so that none can steer a terminal or break an SVG."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def for_spreadsheet(text: str) -> str:
    """With an apostrophe before anything that a spreadsheet would take for a formula. A cell may have lines."""
    text = "\n".join(map(printable, text.replace("\r\n", "\n").split("\n")))
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "\n")) else text


def for_markdown(text: str) -> str:
    """With markup escaped. An underscore inside a word is none, and a list begins only at the start of a line."""
    text = re.sub(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text).strip(" "))
    return re.sub(r"^(\d*)([.)](?= |$)|(?<!\d)[-+=](?=[-+= ]|$))", r"\1\\\2", text)
