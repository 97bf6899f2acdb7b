"""What the rest of the package knows of a table whose rows are in other processes."""

from .row_tables import RowTable


class RemoteTable(RowTable):
    """The base of the tables of `distribute`, which no graph or transaction can hold."""
