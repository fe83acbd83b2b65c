"""Tables as people save them. A reader gives cells as typed; a `TableFile` gives them meaning."""

from oac.io.tables.cells import Cells
from oac.io.tables.opening import from_arrow, open_table
from oac.io.tables.request import Request
from oac.io.tables.table_file import TableBatch, TableFile

__all__ = ["Cells", "Request", "TableBatch", "TableFile", "from_arrow", "open_table"]
