"""`mazevec report`, and the options that it shares with `mazevec compare`."""

import click

from mazevec.cli.options import Command
from mazevec.cli.outputs import check_not_input
from mazevec.cli.terminal import note
from mazevec.comparison.defaults import ALL_CHARTS, CHARTS

_VIEWING_OPTIONS = [
    click.option(
        "--stat",
        type=click.Choice(["median", "mean"]),
        default="median",
        help="The statistic over the mazes (median).",
    ),
    click.option(
        "--by",
        type=click.Choice(["bucket", "map", "family"]),
        help="Group by this, not by file or by kind and size.",
    ),
    click.option(
        "--baseline",
        metavar="NAME",
        help="The strategy that speed-ups are relative to (queue, or else dijkstra).",
    ),
    click.option("--plot", metavar="FILE", help="Draw a chart as .png, .svg or .pdf."),
    click.option(
        "--chart",
        "charts",
        type=click.Choice(ALL_CHARTS),
        multiple=True,
        help="What --plot draws (time, work and speed-up). May be repeated.",
    ),
]


def viewing_options(command: Command) -> Command:
    """Add the options that control how rows are shown."""
    for option in reversed(_VIEWING_OPTIONS):
        command = option(command)
    return command


def check_plot(plot: str | None, charts: tuple[str, ...]) -> tuple[str, ...]:
    """Raise now if the chart cannot be drawn. Return the kinds of panel to draw."""
    from mazevec.comparison.reporting.chart import check_chart

    if plot:
        check_chart(plot)
    elif charts:
        raise click.UsageError("--chart needs --plot FILE")
    return tuple(dict.fromkeys(charts)) or CHARTS


def split_commas(values: tuple[str, ...]) -> list[str]:
    """Return the items of an option that may be repeated, and may be a comma-separated list."""
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


@click.command()
@click.argument("results", nargs=-1, required=True)
@click.option(
    "--format",
    "markup",
    type=click.Choice(["text", "markdown", "latex"]),
    default="text",
    help="How to write the table (text).",
)
@click.option(
    "--strategy", "names", multiple=True, metavar="A,B", help="Show only these, in this order."
)
@click.option(
    "--wide", is_flag=True, help="One line per map or group, and one column per strategy."
)
@click.option(
    "--ratio",
    type=click.Choice(["time", "expanded"]),
    default="time",
    help="Show the speed-up over the baseline (time), or the work relative to it (expanded).",
)
@viewing_options
def report(
    results: tuple[str, ...],
    markup: str,
    names: tuple[str, ...],
    wide: bool,
    ratio: str,
    stat: str,
    by: str | None,
    baseline: str | None,
    plot: str | None,
    charts: tuple[str, ...],
) -> None:
    """Make a table and a chart from the files of `compare -o`, or of the GPPC start kit."""
    from mazevec.cli.summary import present
    from mazevec.comparison.merging import merge_runs
    from mazevec.comparison.reporting.groups import by_strategy
    from mazevec.comparison.reporting.markup import on_one_line
    from mazevec.comparison.reporting.summary import View, check_in_run
    from mazevec.results.meta import list_run_files

    charts = check_plot(plot, charts)
    check_not_input([plot], [file for name in results for file in list_run_files(name)])
    rows, options, caveats, notes = merge_runs(results)
    for remark in notes:
        note(on_one_line(remark))
    strategies = by_strategy(rows)
    wanted = []
    for given in names:
        # A stored name may itself contain a comma.
        wanted += [given] if given in strategies else split_commas((given,))
    for name in wanted:
        check_in_run(name, strategies, "the strategy")
    if baseline is not None:
        check_in_run(baseline, strategies, "the baseline")
    if wanted:
        if baseline is not None and baseline not in wanted:
            wanted.insert(0, baseline)
        rows = [row for name in dict.fromkeys(wanted) for row in strategies[name]]
    present(rows, View(stat, by, baseline, ratio, wide, caveats), options, plot, charts, markup)
