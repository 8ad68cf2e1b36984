"""Rewrite `reference.md` from the docstrings: `python docs/make_reference.py`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mazevec
from mazevec.api.verdict import Verdict
from mazevec.comparison.row import Row
from mazevec.model.answers import Mazes, Paths, Verdicts
from mazevec.model.flow import Flow
from mazevec.pictures.animation import Animation
from mazevec.planning.strategies import Strategy

PAGE = Path(__file__).with_name("reference.md")
RETURNED = (Animation, Flow, Mazes, Paths, Row, Strategy, Verdict, Verdicts)
CONSTANTS = {
    "STRATEGIES": "A read-only mapping from each strategy's name to its `Strategy`.",
    "__version__": "The release, as a string.",
}
OPENING = """# Reference

Every name that `mazevec` exports, and then the types that calls return. This page is made from the
docstrings by `python docs/make_reference.py`.

```python
>>> import numpy as np
>>> from mazevec import *

```"""


def spell_call(name: str, thing: Any) -> str:
    """Return a signature without its annotations."""
    signature = inspect.signature(thing)
    plain = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return name + str(signature.replace(parameters=plain, return_annotation=signature.empty))


def convert(docstring: str) -> Iterator[str]:
    """Yield a docstring's paragraphs as Markdown: examples in fences, and sections as lists."""
    for paragraph in docstring.split("\n\n"):
        head, _, rest = paragraph.partition("\n")
        if head.startswith(">>> "):
            yield f"```python\n{paragraph}\n\n```"
        elif head == "Returns:":
            yield " ".join(paragraph.split())
        elif head.endswith(":") and rest.startswith("    "):
            entries = (" ".join(e.split()) for e in re.split(r"\n(?=\S)", textwrap.dedent(rest)))
            named = (re.sub(r"^(\w+(?:, \w+)*):", r"`\1`:", entry) for entry in entries)
            yield f"{head}\n\n" + "\n".join(f"- {entry}" for entry in named)
        else:
            yield paragraph


def list_members(kind: type) -> Iterator[str]:
    for name, member in vars(kind).items():
        member = getattr(kind, name) if isinstance(member, classmethod) else member
        if not name.startswith("_") and (
            isinstance(member, property) or inspect.isfunction(member) or inspect.ismethod(member)
        ):
            shown = name if isinstance(member, property) else spell_call(name, member)
            yield f"- `.{shown}`: {' '.join((inspect.getdoc(member) or '').split())}"


def describe(name: str, thing: Any) -> Iterator[str]:
    yield f"## `{name}`"
    if name in CONSTANTS:
        yield CONSTANTS[name]
        return
    is_class = inspect.isclass(thing)
    if is_class and issubclass(thing, Exception):
        yield f"A `{thing.__base__.__name__}`."
    elif thing not in RETURNED:
        yield f"`{spell_call(name, thing)}`"
    yield from convert(inspect.getdoc(thing) or "")
    if is_class and (members := "\n".join(list_members(thing))):
        yield "Members:"
        yield members


def make_page() -> str:
    things = [(name, getattr(mazevec, name)) for name in sorted(mazevec.__all__, key=str.lower)]
    things += [(kind.__name__, kind) for kind in RETURNED]
    return "\n\n".join([OPENING, *(part for thing in things for part in describe(*thing))]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(make_page(), "utf-8")
