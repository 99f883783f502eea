"""Store's methods that infer and review dependencies."""

from dataclasses import replace
from typing import TYPE_CHECKING

from mnemoscope.kernel.api.base import StoreBase
from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.model import Progress, Scope, When

if TYPE_CHECKING:
    from mnemoscope.kernel.dependencies.drawing import Drawing
    from mnemoscope.kernel.dependencies.guard import Hold
    from mnemoscope.kernel.dependencies.inference import Pending
    from mnemoscope.kernel.dependencies.review import Decision, Reopened, Reviewed


class DependencyMethods(StoreBase):
    def propose(
        self,
        *,
        thorough: bool = False,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
        progress: Progress | None = None,
    ) -> "Pending":
        """Infer dependencies that nobody declared: see the result's `proposals`. It writes nothing."""
        from mnemoscope.kernel.dependencies.inference import pending

        view = self._view(as_of, known_at, workspace, agent)
        return pending(view, thorough=thorough, progress=progress)

    def holds(
        self,
        *,
        blanket: bool = False,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
        progress: Progress | None = None,
    ) -> tuple["Hold", ...]:
        """What recall withholds because it may rest on a changed premise. `blanket` counts any use together."""
        from mnemoscope.kernel.dependencies.guard import Guard

        return Guard(self._view(as_of, known_at, workspace, agent), blanket).holds(progress)

    def accept(
        self,
        dependent: str | None = None,
        premise: str | None = None,
        *,
        reviewer: str,
        all: bool = False,
        fingerprint: str | None = None,
        reason: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Reviewed":
        """Make a proposal, or `all` of them, a dependency. If the premise has changed, the dependent is retired."""
        scope = Scope(workspace, agent)
        return self._decide("accept", dependent, premise, all, fingerprint, reviewer, reason, scope)

    def reject(
        self,
        dependent: str | None = None,
        premise: str | None = None,
        *,
        reviewer: str,
        all: bool = False,
        fingerprint: str | None = None,
        reason: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Reviewed":
        """Say that a proposal, or `all` of them, is no dependency. It is not proposed or held again."""
        scope = Scope(workspace, agent)
        return self._decide("reject", dependent, premise, all, fingerprint, reviewer, reason, scope)

    def reopen(
        self,
        dependent: str,
        premise: str,
        *,
        reviewer: str,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Reopened":
        """Take back the decision on a pair, and lift what it retired."""
        from mnemoscope.kernel.dependencies.review import reopen

        return reopen(self._opened, dependent, premise, reviewer=reviewer, scope=Scope(workspace, agent))

    def graph(
        self,
        memory_id: str | None = None,
        *,
        depth: int | None = None,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Drawing":
        """Declared, accepted and proposed edges, all or around one memory, as data, DOT and Mermaid."""
        from mnemoscope.kernel.dependencies.drawing import draw
        from mnemoscope.kernel.dependencies.graph import Graph
        from mnemoscope.kernel.dependencies.guard import Guard
        from mnemoscope.kernel.dependencies.inference import pending

        view = self._view(as_of, known_at, workspace, agent)
        focus = None if memory_id is None else view.require(memory_id)
        found = pending(view)
        drawing = draw(Graph(view, found.queue), Guard(view), focus, depth)
        return replace(drawing, warnings=found.warnings)

    def _decide(
        self,
        decision: "Decision",
        dependent: str | None,
        premise: str | None,
        every: bool,
        fingerprint: str | None,
        reviewer: str,
        reason: str | None,
        scope: Scope,
    ) -> "Reviewed":
        from mnemoscope.kernel.dependencies.review import Pair, decide, decide_all

        if every and dependent is premise is fingerprint is None:
            return decide_all(self._opened, decision, reviewer=reviewer, reason=reason, scope=scope)
        if every or dependent is None or premise is None:
            raise invalid(f"Give either a dependent and its premise, or --all to {decision} every proposal.")
        pair = Pair(dependent, premise, fingerprint)
        return decide(self._opened, decision, [pair], reviewer=reviewer, reason=reason, scope=scope)
