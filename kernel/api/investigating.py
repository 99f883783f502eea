"""Store's methods that explain a wrong answer."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from mnemoscope.kernel.api.trust import TrustMethods
from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.model import When

if TYPE_CHECKING:
    from mnemoscope.kernel.forensics.bisect import Bisected, Judge
    from mnemoscope.kernel.forensics.cases import Checked
    from mnemoscope.kernel.forensics.command import Command
    from mnemoscope.kernel.forensics.finding import Finding

DEFAULT_TIMEOUT = 60.0


class InvestigationMethods(TrustMethods):
    def why(
        self,
        asked: str,
        said: str,
        expected: str | None = None,
        *,
        at: When = None,
        k: int = 1,
        semantic: bool = False,
        include_untrusted: bool = False,
        run: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        repeat: int = 1,
        as_of: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Finding":
        """Why the agent said `said`. Without `at`, the time is that of the answer's trace, or else now."""
        from mnemoscope.kernel.forensics.finding import Question
        from mnemoscope.kernel.forensics.why import why

        question = Question(
            asked=asked,
            said=said,
            expected=expected,
            k=k,
            semantic=semantic,
            include_untrusted=include_untrusted,
        )
        view, dated = self._view(as_of, at, workspace, agent), at is not None or as_of is not None
        return why(self._opened, view, question, dated=dated, command=_command(run, timeout, repeat))

    def bisect(
        self,
        query: str = "",
        gold: Sequence[str] = (),
        *,
        k: int = 1,
        semantic: bool = False,
        include_untrusted: bool = False,
        run: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        repeat: int = 1,
        judge: "Judge | None" = None,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Bisected":
        """The memories that keep `gold` out of the top `k`, or that make the command or `judge` say bad."""
        from mnemoscope.kernel.forensics.bisect import bisect
        from mnemoscope.kernel.forensics.replay import Replay

        if isinstance(gold, str):
            raise invalid(f"`gold` takes a list. Write [{gold!r}].")
        view = self._view(as_of, known_at, workspace, agent)
        replay = Replay(self._opened, view, query, k, semantic=semantic, include_untrusted=include_untrusted)
        return bisect(replay, gold, _command(run, timeout, repeat), judge)

    def save_case(self, finding: "Finding", path: str | PathLike[str], *, notes: Sequence[str] = ()) -> None:
        """Keep a finding with this store's hash and the verdict on its chain."""
        from mnemoscope.kernel.forensics.cases import save_case

        notes = [notes] if isinstance(notes, str) else notes
        save_case(self._opened, finding, Path(path).expanduser(), notes, self.verify())

    def check(
        self,
        case: str | PathLike[str],
        *,
        run: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        repeat: int = 1,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> "Checked":
        """Whether a saved case's fault reproduces on this store."""
        from mnemoscope.kernel.forensics.cases import check_case, load_case

        view, saved = self._view(as_of, known_at, workspace, agent), load_case(Path(case).expanduser())
        return check_case(self._opened, view, saved, _command(run, timeout, repeat))


def _command(line: str | None, timeout: float, repeat: int) -> "Command | None":
    from mnemoscope.kernel.forensics.command import Command

    return None if line is None else Command(line, timeout, repeat)
