"""The index in memory: a column for each fact that masks need, and postings on demand."""

import struct
import threading
from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mnemoscope.kernel.errors import MnemoscopeError
from mnemoscope.kernel.recall import segments
from mnemoscope.kernel.recall.database import Database
from mnemoscope.kernel.recall.postings import Counts, Postings, Rows, lookup_packed
from mnemoscope.kernel.text.times import DAWN, NEVER

MARKS = ("active", "archived", "forgotten", "erased", "retired", "lifted", "quarantined", "released")
MARK = {name: code for code, name in enumerate(MARKS)}
MARK_COLUMNS = np.dtype([(name, "<i8") for name in ("row", "write", "memory", "since", "target", "mark")])

_ROW_BYTES = segments.COLUMNS.itemsize
_CACHED_POSTINGS = 4_000_000
_TERM = """
    SELECT s.first, p.packed FROM segments s
    CROSS JOIN postings p ON p.segment = s.first AND p.bucket = ? >> s.shift ORDER BY s.first
"""
_NEXT_SEGMENT = "SELECT first, size, columns FROM segments WHERE first + size > ? ORDER BY first LIMIT 1"
_NEW_MARKS = f"""
    SELECT row, CAST(write AS INT), CAST(memory AS INT), CAST(coalesce(since, {DAWN}) AS INT),
           CAST(coalesce(target, 0) AS INT), mark
    FROM marks WHERE row > ? AND write NOTNULL AND memory NOTNULL ORDER BY row
"""


class GrowingArray:
    """Appends cheaply. Views that were handed out earlier stay valid and unchanged."""

    def __init__(self, dtype: Any, capacity: int = 0) -> None:
        self._buffer: NDArray[Any] = np.empty(capacity, dtype)
        self.values = self._buffer[:0]

    def extend(self, more: NDArray[Any]) -> None:
        size, total = len(self.values), len(self.values) + len(more)
        if total > len(self._buffer):
            self._buffer = np.empty(total + total // 4 + 256, self._buffer.dtype)
            self._buffer[:size] = self.values
        self._buffer[size:total] = more
        self.values = self._buffer[:total]


class Index:
    """Only ever grows, so a mask over its first rows stays meaningful as writes arrive."""

    def __init__(self, db: Database) -> None:
        self._db = db
        capacity = min(segments.sealed_count(db), segments.row_count(db)) + 4096
        self._columns = {
            name: GrowingArray(segments.COLUMNS[name], capacity) for name in segments.COLUMN_NAMES
        }
        self._successors = GrowingArray(np.int64)
        self._predecessors = GrowingArray(np.int64)
        self._expiring = GrowingArray(np.int64)
        self._marks = GrowingArray(MARK_COLUMNS)
        self._tail = (0, Postings.of([], 0))
        self._cache: OrderedDict[int, tuple[int, Rows, Counts]] = OrderedDict()
        self._cached_entries = 0
        self._cache_lock = threading.Lock()
        self.size = 0
        #: The latest instant at which any validity begins or ends. Past it, `as_of` changes nothing.
        self.last_boundary = DAWN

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

    def marks(self, write: int) -> NDArray[np.void]:
        marks = self._marks.values
        return marks[: marks["write"].searchsorted(write, "right")]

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
                self._tail = (sealed, segments.analyze(db, sealed, max(sealed, self.size))[1])
            if rows > self.size:
                # A row inserted by hand with a huge number must not exhaust memory.
                end = min(rows, sealed + segments.SEGMENT_SIZES[0] * 32)
                columns, postings = segments.analyze(db, self.size, end)
                self._tail = (sealed, Postings.merged((self._tail[1], postings)))
                self._append(columns)
            known = self._marks.values
            new = db.all(_NEW_MARKS, (int(known["row"][-1]) if len(known) else 0,))
            marks = np.array([(*mark[:-1], MARK.get(mark[-1], -1)) for mark in new], MARK_COLUMNS)
            self._marks.extend(marks)
            self._note_boundaries(marks["since"])

    def _note_boundaries(self, instants: NDArray[np.int64]) -> None:
        self.last_boundary = int(instants.max(initial=self.last_boundary, where=instants != NEVER))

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
        self.size += len(new["write"])

    def postings(self, key: int, size: int) -> tuple[Rows, Counts]:
        """The rows below `size` that hold a term, ascending, and how often each does."""
        sealed, tail = self._tail
        rows, counts = self._sealed_postings(key, sealed)
        if size > sealed and len((recent := tail.lookup(key))[0]):
            rows, counts = np.concatenate((rows, recent[0])), np.concatenate((counts, recent[1]))
        end = rows.searchsorted(size)
        return rows[:end], counts[:end]

    def _sealed_postings(self, key: int, sealed: int) -> tuple[Rows, Counts]:
        with self._cache_lock:
            if (cached := self._cache.get(key)) and cached[0] == sealed:
                self._cache.move_to_end(key)
                return cached[1:]
        try:
            rows, counts = lookup_packed(self._db.all(_TERM, (key,)), key)
        except (ValueError, TypeError, AttributeError, struct.error):
            raise _damaged() from None
        # Another process may have sealed rows that our tail still covers.
        end = rows.searchsorted(sealed)
        self._keep(key, (sealed, rows[:end], counts[:end]))
        return rows[:end], counts[:end]

    def _keep(self, key: int, entry: tuple[int, Rows, Counts]) -> None:
        with self._cache_lock:
            if outdated := self._cache.pop(key, None):
                self._cached_entries -= _weight(outdated[1])
            self._cache[key] = entry
            self._cached_entries += _weight(entry[1])
            while self._cached_entries > _CACHED_POSTINGS:
                self._cached_entries -= _weight(self._cache.popitem(last=False)[1][1])


def _weight(rows: Rows) -> int:
    """An entry's cost in postings, counting its own overhead."""
    return len(rows) + 64


def _below(rows: Rows, size: int) -> Rows:
    return rows[: rows.searchsorted(size)]


def _damaged() -> MnemoscopeError:
    return MnemoscopeError(
        "store_damaged",
        "The store's search index is damaged. Run `mnemoscope verify --deep` to see where, "
        "and rebuild it with `mnemoscope export` and `mnemoscope import --restore`.",
    )
