"""Store's methods that consolidate, undo and mirror."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from mnemoscope.kernel.api.base import StoreBase
from mnemoscope.kernel.model import Progress, Scope, When

if TYPE_CHECKING:
    from mnemoscope.kernel.dream.mirror.syncing import Mirrored
    from mnemoscope.kernel.dream.passes import Approved, Pass
    from mnemoscope.kernel.dream.undo import Undone


class DreamMethods(StoreBase):
    def dream(
        self,
        decisions: Sequence[object] | str | PathLike[str] | None = None,
        *,
        apply: bool = False,
        allow_unproven: bool = False,
        allow_cross_type_merge: bool = False,
        model_url: str | None = None,
        model: str | None = None,
        api_key: str | None = None,
        model_timeout: float = 60.0,
        window: int = 40,
        author: str | None = None,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
        progress: Progress | None = None,
    ) -> "Pass":
        """Judge a list or a file of decisions, a model's, or the built-in proposer's. Only `apply` writes."""
        from mnemoscope.kernel.dream import choosing, gate, passes

        choosing.check_cut(apply, as_of, known_at)
        endpoint = choosing.endpoint(model_url, model, api_key, model_timeout)
        proposer = choosing.proposer(self._opened.history, decisions, endpoint, window, progress)
        rules = gate.Rules(allow_unproven=allow_unproven, allow_cross_type_merge=allow_cross_type_merge)
        view = self._view(as_of, known_at, workspace, agent)
        return passes.dream(
            self._opened, view, proposer, rules, apply=apply, author=author, progress=progress
        )

    def approve(
        self, run: str, number: int, *, reviewer: str, workspace: str | None = None, agent: str | None = None
    ) -> "Approved":
        """Apply a decision that was waiting for a reviewer, if it still meets the gate."""
        from mnemoscope.kernel.dream.passes import approve

        return approve(self._opened, self._view(None, None, workspace, agent), run, number, reviewer)

    def undo(
        self,
        run: str,
        *,
        only: int | None = None,
        author: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Undone":
        """Take back a pass, a review, a quarantine or a mirror's edits, or `only` one numbered part of it."""
        from mnemoscope.kernel.dream.undo import undo

        return undo(self._opened, Scope(workspace, agent), run, only, author)

    def mirror(
        self,
        folder: str | PathLike[str],
        *,
        author: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Mirrored":
        """Take in the edits made to a folder of Markdown files, then bring the files up to date."""
        from mnemoscope.kernel.dream.mirror.syncing import mirror

        return mirror(self._opened, Scope(workspace, agent), Path(folder).expanduser(), author)
