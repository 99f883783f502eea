"""Store's methods that audit a store without a question."""

from typing import TYPE_CHECKING

from mnemoscope.kernel.api.base import StoreBase
from mnemoscope.kernel.model import Progress, When

if TYPE_CHECKING:
    from mnemoscope.kernel.forensics.audit.findings import Audit


class AuditMethods(StoreBase):
    def audit(
        self,
        *,
        progress: Progress | None = None,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Audit":
        """What looks wrong at a cut, most serious first, and which checks the store cannot support."""
        from mnemoscope.kernel.forensics.audit import audit

        return audit(self._opened, self._view(as_of, known_at, workspace, agent), progress)
