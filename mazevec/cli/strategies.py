"""`mazevec strategies`."""

import click

from mazevec.cli.terminal import note_if_no_core
from mazevec.planning.strategies import STRATEGIES


@click.command()
def strategies() -> None:
    """List the search strategies."""
    line = "{:14} {:9} {:10} {:12} {}".format
    click.echo(line("name", "shortest", "available", "work unit", "summary"))
    for name, strategy in STRATEGIES.items():
        answers = ("yes" if flag else "no" for flag in (strategy.optimal, strategy.available))
        click.echo(line(name, *answers, strategy.expanded_unit, strategy.summary))
    note_if_no_core()
