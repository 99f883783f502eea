"""Store's methods that answer a query."""

from mnemoscope.kernel.api.base import StoreBase
from mnemoscope.kernel.model import When
from mnemoscope.kernel.retrieval.recalling import Recalled, recall


class RecallMethods(StoreBase):
    def recall(
        self,
        query: str,
        k: int = 10,
        *,
        include_untrusted: bool = False,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> Recalled:
        """The best `k` memories, ranked exactly as the store would have at that cut."""
        view = self._view(as_of, known_at, workspace, agent)
        return recall(self._opened, view, query, k, include_untrusted=include_untrusted)
