"""Store's methods that answer a query."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mnemoscope.kernel.api.base import StoreBase
from mnemoscope.kernel.model import Progress, When

if TYPE_CHECKING:
    from mnemoscope.kernel.retrieval.context import Context
    from mnemoscope.kernel.retrieval.recalling import Recalled


class RecallMethods(StoreBase):
    def recall(
        self,
        query: str,
        k: int = 10,
        *,
        include_untrusted: bool = False,
        include_held: bool = False,
        blanket_holds: bool = False,
        semantic: bool = False,
        neighbours: bool = False,
        by_name: bool = False,
        fuzzy: bool = False,
        kinds: Sequence[str] = (),
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        min_score: float | None = None,
        min_ratio: float | None = None,
        progress: Progress | None = None,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Recalled":
        """The best `k` memories, ranked exactly as the store would have at that cut, and what was withheld."""
        from mnemoscope.kernel.retrieval.recalling import RecallOptions, recall

        options = RecallOptions(
            include_untrusted=include_untrusted,
            include_held=include_held,
            blanket_holds=blanket_holds,
            semantic=semantic,
            neighbours=neighbours,
            by_name=by_name,
            fuzzy=fuzzy,
            kinds=kinds,
            tags=tags,
            metadata=metadata or {},
            min_score=min_score,
            min_ratio=min_ratio,
            progress=progress,
        )
        return recall(self._opened, self._view(as_of, known_at, workspace, agent), query, k, options)

    def context(
        self,
        query: str = "",
        max_tokens: int = 1_000,
        *,
        semantic: bool = False,
        blanket_holds: bool = False,
        progress: Progress | None = None,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Context":
        """Text for a prompt: the overview, then the memories that weigh most, within `max_tokens`."""
        from mnemoscope.kernel.retrieval.context import build_context
        from mnemoscope.kernel.retrieval.recalling import RecallOptions

        options = RecallOptions(semantic=semantic, blanket_holds=blanket_holds, progress=progress)
        view = self._view(as_of, known_at, workspace, agent)
        return build_context(self._opened, view, query, max_tokens, options)
