"""Edits to C source that find their place by a name, and so quote none of the text around it."""

import re
from collections.abc import Callable

Edit = Callable[[str], str]


class MissingAnchor(Exception):
    """The source lacks the name that an edit hangs on, or has it more than once."""


def only(pattern: str, text: str, what: str) -> re.Match[str]:
    matches = list(re.finditer(pattern, text, re.MULTILINE))
    if len(matches) != 1:
        raise MissingAnchor(f"expected one {what}, and found {len(matches)}")
    return matches[0]


def body(text: str, function: str) -> tuple[int, int]:
    """Where a function's body starts and ends. The kernel puts both braces in the first column."""
    head = only(rf"^(?:\w[^\n(]*[ *])?{function}\([^;{{}}]*\)\n\{{\n", text,
                f"definition of {function}()")
    return head.end(), text.index("\n}", head.end())


def mention(text: str, function: str, name: str) -> tuple[int, int]:
    start, end = body(text, function)
    found = only(rf"\b{name}\b", text[start:end], f"mention of {name} in {function}()")
    return start + found.start(), start + found.end()


def insert(text: str, position: int, code: str) -> str:
    return f"{text[:position]}{code}\n{text[position:]}"


def append(code: str) -> Edit:
    return lambda text: insert(text, len(text), code)


def above(function: str, code: str) -> Edit:
    """Adds code at file scope, before the function and its comment."""
    return lambda text: insert(text, text.rindex("\n\n", 0, body(text, function)[0] - 1) + 1, code)


def on_entry(function: str, code: str) -> Edit:
    return lambda text: insert(text, body(text, function)[0], code)


def on_exit(function: str, code: str) -> Edit:
    return lambda text: insert(text, body(text, function)[1] + 1, code)


def before(function: str, name: str, code: str) -> Edit:
    """Adds code before the function's one line that has this name in it."""
    return lambda text: insert(text, text.rindex("\n", 0, mention(text, function, name)[0]) + 1,
                               code)


def redirect(function: str, callee: str, replacement: str) -> Edit:
    def edit(text: str) -> str:
        start, end = mention(text, function, callee)
        return text[:start] + replacement + text[end:]
    return edit


def redefine(macro: str, code: str) -> Edit:
    """Puts code in the place of a one-line macro's definition."""
    def edit(text: str) -> str:
        line = only(rf"^#define\s+{macro}\s.*$", text, f"definition of {macro}")
        return text[:line.start()] + code + text[line.end():]
    return edit
