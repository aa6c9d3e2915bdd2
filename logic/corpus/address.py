r"""Addresses as paths: labels joined by dots, with `\.` for a dot and `\\` for a backslash.

An address names a place in a tree by the labels of the edges on the way from the root. In
*Emma ate the cake on the plate*, *plate* is at `theme.nmod_on`. The root's address is empty.
"""

import re

ROOT = ""

_LABEL = re.compile(r"(?:[^.\\]|\\.)+", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def extend(address: str, label: str) -> str:
    """The address of a child. Labels are never empty.

    >>> extend("theme", "nmod_on")
    'theme.nmod_on'
    """
    escaped = label.replace("\\", "\\\\").replace(".", "\\.")
    return f"{address}.{escaped}" if address else escaped


def split(address: str) -> tuple[str, str]:
    """The parent and the last label of any address but the root.

    >>> split("theme.nmod_on")
    ('theme', 'nmod_on')
    """
    if "\\" not in address:
        parent, _, label = address.rpartition(".")
        return parent, label
    *ancestors, last = _LABEL.findall(address)
    return ".".join(ancestors), _ESCAPE.sub(r"\1", last)
