"""The recall command."""

import click

from mnemoscope.workbench.cli.options import Session, reading
from mnemoscope.workbench.cli.output import memory_table, show


@click.command()
@reading
@click.argument("query")
@click.option("-k", type=click.IntRange(min=1), default=10, show_default=True, help="How many to return.")
@click.option("--include-untrusted", is_flag=True, help="Rank untrusted memories too.")
def recall(session: Session, query: str, k: int, include_untrusted: bool) -> None:
    """Rank memories for a query, as the store would have at a cut."""
    found = session.store.recall(query, k, include_untrusted=include_untrusted, **session.where)
    session.emit(found, lambda: memory_table(found.memories) if found else show("No memory matches."))
