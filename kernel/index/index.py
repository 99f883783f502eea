"""The index in memory: a column for each fact that masks need, and postings on demand."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mnemoscope.kernel.index import segments
from mnemoscope.kernel.index.database import Database
from mnemoscope.kernel.index.growable_array import GrowingArray
from mnemoscope.kernel.index.marks import Marks
from mnemoscope.kernel.index.owners import Owners
from mnemoscope.kernel.index.postings import Counts, Postings, Rows
from mnemoscope.kernel.index.sealed import SealedPostings
from mnemoscope.kernel.model import TRUSTS
from mnemoscope.kernel.text.times import DAWN, NEVER

UNTRUSTED = TRUSTS.index("untrusted")

_ROW_BYTES = segments.COLUMNS.itemsize
_NEXT_SEGMENT = "SELECT first, size, columns FROM segments WHERE first + size > ? ORDER BY first LIMIT 1"
_NO_POSTINGS = Postings.of([], 0)
#: An investigation ranks by the same few terms dozens of times. So many are kept, if they have so few rows.
_TERMS_KEPT, _ROWS_KEPT = 64, 2_048


class Index:
    """The columns and postings of every revision. It only grows, so earlier masks stay valid."""

    def __init__(self, db: Database) -> None:
        self._db = db
        capacity = min(segments.sealed_count(db), segments.row_count(db)) + 4096
        self._columns = {
            name: GrowingArray(segments.COLUMNS[name], capacity) for name in segments.COLUMN_NAMES
        }
        self._successors = GrowingArray(np.int64)
        self._predecessors = GrowingArray(np.int64)
        self._expiring = GrowingArray(np.int64)
        self._latest_starts = GrowingArray(np.int64, capacity)
        self._sealed = SealedPostings(db)
        self._tail = (0, _NO_POSTINGS)
        self._looked_up: dict[tuple[int, int], tuple[Rows, Counts]] = {}
        self.marks = Marks()
        self.owners = Owners(db)
        #: How many terms the rows hold in all.
        self.words = 0
        #: The lowest row that was stored as untrusted.
        self.first_untrusted = NEVER
        self.size = 0
        #: The latest instant at which any validity begins or ends. Past it, `as_of` changes nothing.
        self.last_boundary = DAWN

    def index_words(self) -> None:
        """Do now whatever the first search would have to. This index always has."""

    def column(self, name: str, size: int) -> NDArray[Any]:
        """One of segments.COLUMNS, for the first `size` rows."""
        return self._columns[name].values[:size]

    def successors(self, size: int) -> Rows:
        """The rows below `size` that are not their memory's first revision."""
        return _below(self._successors.values, size)

    def predecessors(self, size: int) -> Rows:
        """For each of `successors`, the revision before it."""
        return self._predecessors.values[: len(self.successors(size))]

    def expiring(self, size: int) -> Rows:
        """The rows below `size` that have a `valid_to`."""
        return _below(self._expiring.values, size)

    @property
    def changes(self) -> int:
        """How many later revisions and marks there are. It only grows."""
        return len(self._successors.values) + len(self.marks)

    def all_begun(self, size: int, as_of: int) -> bool:
        """Whether every row below `size` has become valid, other than position 0, which never does."""
        return size > 0 and bool(self._latest_starts.values[size - 1] <= as_of)

    def rows_known(self, write: int) -> int:
        return int(self.column("write", self.size).searchsorted(np.int32(write), "right"))

    def catch_up(self) -> None:
        """Load what has been written since the last call."""
        db = self._db
        with db.snapshot():
            rows = segments.row_count(db)
            sealed = min(segments.sealed_count(db), rows)
            while self.size < rows and (segment := db.one(_NEXT_SEGMENT, (self.size,))):
                first, size, blob = segment
                if isinstance(blob, bytes) and first <= self.size and len(blob) == size * _ROW_BYTES:
                    self._append(segments.unpack_columns(blob), skip=self.size - first)
                else:
                    # Damaged or missing. The ledger holds the same facts, so the store still opens and exports.
                    self._append(segments.analyze(db, self.size, self.size + segments.SEGMENT_SIZES[-1])[0])
            if sealed != self._tail[0]:
                unsealed = segments.analyze(db, sealed, self.size)[1] if self.size > sealed else _NO_POSTINGS
                self._tail = (sealed, unsealed)
            if rows > self.size:
                # A row inserted by hand with a huge number must not exhaust memory.
                end = min(rows, sealed + segments.SEGMENT_SIZES[0] * 32)
                columns, postings = segments.analyze(db, self.size, end)
                self._tail = (sealed, Postings.merged((self._tail[1], postings)))
                self._append(columns)
            self._catch_up_marks()

    def _catch_up_marks(self) -> None:
        marks = self.marks.catch_up(
            self._db, self.column("previous", self.size), self.column("write", self.size)
        )
        self._note_boundaries(marks["since"])

    def _note_boundaries(self, instants: NDArray[np.int64]) -> None:
        if (last := instants.max(initial=self.last_boundary)) == NEVER:
            last = instants.max(initial=self.last_boundary, where=instants != NEVER)
        self.last_boundary = int(last)

    def _append(self, columns: segments.Columns | dict[str, NDArray[Any]], skip: int = 0) -> None:
        new = {name: columns[name][skip:] for name in segments.COLUMN_NAMES}
        if not new["write"].all():
            # An absent row has write 0, and the column must stay sorted.
            last = self.column("write", self.size).max(initial=0)
            new["write"] = np.maximum.accumulate(new["write"].clip(min=last))
        for name, column in self._columns.items():
            column.extend(new[name])
        successors, expiring = np.flatnonzero(new["previous"] != 0), np.flatnonzero(new["valid_to"] != NEVER)
        self._successors.extend(successors + self.size)
        self._predecessors.extend(new["previous"][successors])
        self._expiring.extend(expiring + self.size)
        self._note_boundaries(new["valid_from"])
        self._note_boundaries(new["valid_to"][expiring])
        starts, untrusted = new["valid_from"].copy(), new["trust"] == UNTRUSTED
        if self.size:
            starts[0] = max(starts[0], self._latest_starts.values[-1])
        else:
            starts[0], untrusted[0] = DAWN, False
        # They are nearly always in order already, and seeing so is five times faster.
        is_in_order = (starts[1:] >= starts[:-1]).all()
        self._latest_starts.extend(starts if is_in_order else np.maximum.accumulate(starts))
        if untrusted.any():
            self.first_untrusted = min(self.first_untrusted, self.size + int(untrusted.argmax()))
        self.words += int(new["length"].sum())
        self.size += len(new["write"])

    def postings(self, key: int, size: int) -> tuple[Rows, Counts]:
        """The rows below `size` that hold a term, ascending, and how often each does."""
        if (found := self._looked_up.get((key, size))) is None:
            found = self._look_up(key, size)
            if len(self._looked_up) >= _TERMS_KEPT:
                self._looked_up.clear()
            if len(found[0]) <= _ROWS_KEPT and size <= self.size:
                self._looked_up[key, size] = found
        return found

    def _look_up(self, key: int, size: int) -> tuple[Rows, Counts]:
        sealed, tail = self._tail
        rows, counts = self._sealed.lookup(key, sealed, self.words)
        if size > sealed and len((recent := tail.lookup(key))[0]):
            rows, counts = np.concatenate((rows, recent[0])), np.concatenate((counts, recent[1]))
        if len(rows) and rows[-1] >= size:
            end = rows.searchsorted(size)
            return rows[:end], counts[:end]
        return rows, counts


def _below(rows: Rows, size: int) -> Rows:
    return rows[: rows.searchsorted(size)] if len(rows) else rows
