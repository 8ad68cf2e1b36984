"""Figures as Markdown tables."""

from collections.abc import Iterable


def markdown(header: Iterable[str], rows: Iterable[Iterable[str]], labels: int = 1) -> str:
    """The first `labels` columns hold words, and the others figures."""
    names = list(header)
    lines = [names, ["---"] * labels + ["--:"] * (len(names) - labels), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def number(value: float) -> str:
    if value < 1:
        return f"{value:.2g}"
    return f"{value:,.{(value < 20) + (value < 2)}f}"


def times(value: float) -> str:
    return number(value) + "×"
