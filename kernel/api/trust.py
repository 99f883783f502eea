"""Store's methods that verify, promote, quarantine, publish and erase."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mnemoscope.kernel.api.base import StoreBase
from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.model import Memory, Progress, Scope

if TYPE_CHECKING:
    from mnemoscope.kernel.ledger.verification.checkpoints import Checkpoint
    from mnemoscope.kernel.trust.erasure import Erasure
    from mnemoscope.kernel.trust.promotion import Promotion
    from mnemoscope.kernel.trust.quarantine import Quarantine
    from mnemoscope.kernel.trust.verifying import Verification


class TrustMethods(StoreBase):
    def verify(
        self,
        *,
        checkpoint: "Checkpoint | Mapping[str, Any] | str | PathLike[str] | None" = None,
        trust: Sequence[str] = (),
        deep: bool = False,
        progress: Progress | None = None,
    ) -> "Verification":
        """Check the store against its receipts. `trust` names the only keys that may have signed."""
        from mnemoscope.kernel.ledger.verification import checkpoints
        from mnemoscope.kernel.trust.verifying import verify

        if isinstance(checkpoint, str | PathLike):
            checkpoint = checkpoints.read(Path(checkpoint).expanduser())
        elif isinstance(checkpoint, Mapping):
            checkpoint = checkpoints.from_json(checkpoint)
        keys = [trust] if isinstance(trust, str) else trust
        return verify(self._opened, checkpoint=checkpoint, trust=keys, deep=deep, progress=progress)

    def checkpoint(self) -> "Checkpoint":
        """The signed head. Kept elsewhere, it lets `verify` notice a cut tail or a rewritten chain."""
        from mnemoscope.kernel.trust.verifying import checkpoint_of

        self._opened.follow()
        return checkpoint_of(self._opened)

    def promote(
        self,
        memory_id: str,
        to: str,
        corroborators: Sequence[str],
        *,
        author: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Promotion":
        """Raise a memory's trust on two independent corroborators. A refusal is a result, with a receipt."""
        from mnemoscope.kernel.trust.promotion import promote

        if isinstance(corroborators, str):
            raise invalid("`corroborators` takes a list of two or more ids.")
        return promote(
            self._opened, memory_id, to, corroborators, author=author, scope=Scope(workspace, agent)
        )

    def quarantine(
        self,
        *,
        source: str | None = None,
        author: str | None = None,
        apply: bool = False,
        with_copies: bool = False,
        by: str | None = None,
        reason: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Quarantine":
        """Distrust a source or an author, and all that descends from it. Without `apply`, a preview."""
        from mnemoscope.kernel.trust import quarantine

        ban = quarantine.ban_on(source, author, Scope(workspace, agent))
        if apply:
            return quarantine.quarantine(self._opened, ban, with_copies=with_copies, by=by, reason=reason)
        return quarantine.preview(self._opened, self._view(), ban, with_copies=with_copies)

    def publish(
        self,
        memory_id: str,
        *,
        author: str | None = None,
        reason: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> Memory:
        """Give every agent of the workspace a copy of a private memory, and return that copy."""
        from mnemoscope.kernel.trust.publishing import publish

        return publish(self._opened, memory_id, author=author, reason=reason, scope=Scope(workspace, agent))

    def erase(
        self,
        memory_id: str,
        *,
        drop_fingerprint: bool = False,
        traces: bool = False,
        rewrite: bool = False,
        author: str | None = None,
        reason: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Erasure":
        """Remove every revision's words from the file, for good. The result lists what still quotes them."""
        from mnemoscope.kernel.retrieval.vectors import purge_vectors
        from mnemoscope.kernel.trust.erasure import EraseOptions, erase

        options = EraseOptions(
            drop_fingerprint=drop_fingerprint,
            traces=traces,
            rewrite=rewrite,
            author=author,
            reason=reason,
            scope=Scope(workspace, agent),
        )
        erasure = erase(self._opened, memory_id, options)
        purge_vectors(self._opened)
        return erasure
