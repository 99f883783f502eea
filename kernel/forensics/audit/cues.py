"""One quick pass that spares two checks the many memories without any word that they look for."""

import numpy as np

from mnemoscope.kernel.forensics.audit.corpus import Corpus, once_per_audit
from mnemoscope.kernel.index.postings import Rows
from mnemoscope.kernel.language import order_words, relative_times
from mnemoscope.kernel.text.tokens import words

_CUES = relative_times.CUES.union(order_words.CUES)


@once_per_audit
def cued_rows(corpus: Corpus) -> Rows:
    """The live memories that may hold an order or a relative time."""
    rows = [
        row
        for row, text, source, extra in corpus.scan(corpus.live)
        if source or extra or not (text.isascii() and _CUES.isdisjoint(words(text)))
    ]
    return np.array(rows, np.int64)
