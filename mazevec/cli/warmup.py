"""`mazevec warmup`, which scripts written for earlier releases still call."""

import click


@click.command(hidden=True)
def warmup() -> None:
    """Do nothing: the searches are compiled when mazevec is installed."""
