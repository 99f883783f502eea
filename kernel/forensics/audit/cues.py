"""One quick pass that spares two checks the many memories without any word that they look for."""

import numpy as np

from mnemoscope.kernel.forensics.audit.corpus import Corpus, once_per_audit
from mnemoscope.kernel.index.postings import Rows
from mnemoscope.kernel.language import order_weights, order_words, relative_times
from mnemoscope.kernel.text.tokens import words


@once_per_audit
def cued_rows(corpus: Corpus) -> Rows:
    """The live memories that may hold an order or a relative time."""
    cues = relative_times.CUES.union(order_words.CUES, order_weights.telling_words())
    rows = [
        row
        for row, text, source, extra in corpus.scan(corpus.live)
        if source or extra or not (text.isascii() and cues.isdisjoint(words(text)))
    ]
    return np.array(rows, np.int64)
