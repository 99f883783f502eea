"""What every group of Store methods shares."""

from mnemoscope.kernel.formats.opening import OpenedStore
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Scope, When


class StoreBase:
    def __init__(self, opened: OpenedStore) -> None:
        self._opened = opened

    def _view(
        self,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> View:
        self._opened.follow()
        return self._opened.history.view_at(as_of, known_at, Scope(workspace, agent))


def internals(store: StoreBase) -> OpenedStore:
    """For this project's own screens and servers, which need more than the library promises."""
    return store._opened
