"""Choosing the ranking that a recall, or the replay of one, uses."""

from mnemoscope.kernel.formats.opening import OpenedStore
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Progress
from mnemoscope.kernel.recall.rankers import Ranker


def ranker_for(
    opened: OpenedStore, view: View | None = None, *, semantic: bool = False, progress: Progress | None = None
) -> Ranker:
    """The store's lexical ranking, or that fused with embeddings. With no model, `semantic` is refused."""
    if not semantic:
        return opened.ranker(view)
    from mnemoscope.kernel.retrieval.semantic import HybridRanker  # Plain recall never pays for it.

    return HybridRanker(opened, progress)
