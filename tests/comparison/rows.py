"""Storing made-up rows, and reading what `mazevec report` makes of them."""

import dataclasses
import html
import json
import re
from pathlib import Path

from markdown_it import MarkdownIt

from mazevec.comparison.row import Row
from mazevec.results.meta import write_meta
from mazevec.results.table import Table

STORED = Path(__file__).parents[1] / "stored"
COLUMNS = [field.name for field in dataclasses.fields(Row)]


def make_rows(strategy, expanded, unit="cells", on="a", **columns):
    """Return a row of a scenario for each count, or for each unit too if that is a list."""
    units = unit if isinstance(unit, list) else [unit] * len(expanded)
    scenario = {"group": f"{on}.map.scen", "source": f"{on}.map.scen", "map": f"{on}.map"}
    return [
        Row(
            **{**scenario, "index": at, "bucket": at, "strategy": strategy, "status": "ok"}
            | {"seconds": count / 1000, "expanded": count, "expanded_unit": units[at]}
            | columns
        )
        for at, count in enumerate(expanded)
    ]


def write(rows, name="r.csv", **options):
    table = Table(COLUMNS, name.endswith(".jsonl"))
    Path(name).write_bytes(table.header() + table.encode(map(dataclasses.astuple, rows)))
    write_meta(name, {"format": 2, "command": "compare", "options": {"path": True, **options}})
    describe(name, mazevec="0.5.0")


def describe(name, mazevec, **machine):
    """Change the release and the machine that a file is said to come from."""
    meta = json.loads((path := Path(f"{name}.meta.json")).read_text())
    meta["machine"] |= machine
    meta["machine"]["versions"]["mazevec"] = mazevec
    path.write_text(json.dumps(meta))


def cells(cli, *arguments):
    """Return the table's lines as a Markdown reader shows them."""
    result = cli("report", "r.csv", "--format", "markdown", *arguments)
    assert result.exit_code == 0, result.stderr
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(result.stdout)
    lines = (re.findall(r"<t[hd]\b.*?>(.*)</t[hd]>", line) for line in page.split("<tr>")[1:])
    return [[html.unescape(cell) for cell in line] for line in lines]


def chart_texts(cli, *arguments):
    """Return each line of text in the chart."""
    result = cli("report", "r.csv", "--plot", "c.svg", *arguments)
    assert result.exit_code == 0, result.stderr
    return [*map(html.unescape, re.findall(r"<!-- (.*) -->", Path("c.svg").read_text("utf-8")))]
