"""Running every check, and turning their drafts into ranked findings."""

import re
from collections import Counter

from blake3 import blake3

from mnemoscope.kernel.forensics.audit.baseline import Baseline
from mnemoscope.kernel.forensics.audit.checks import CHECKS, check_named
from mnemoscope.kernel.forensics.audit.corpus import Corpus
from mnemoscope.kernel.forensics.audit.drafts import DraftFinding, NotApplicableError, UnsupportedError
from mnemoscope.kernel.forensics.audit.findings import SEVERITIES, Audit, AuditFinding, CheckOutcome
from mnemoscope.kernel.forensics.audit.fixes import fix_for
from mnemoscope.kernel.forensics.audit.quotes import excerpt, quote
from mnemoscope.kernel.language.judgements import Matcher
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Progress
from mnemoscope.kernel.session import OpenedStore
from mnemoscope.kernel.text.secrets import masked
from mnemoscope.kernel.text.tokens import sameness_key

_QUOTED = 6
_LINE_NUMBER = re.compile(r"(?<=\.md):\d+")


def audit(
    opened: OpenedStore,
    view: View,
    matcher: Matcher,
    baseline: Baseline,
    limit: int | None,
    progress: Progress | None,
) -> Audit:
    """At most `limit` findings of each check are listed, and as many dismissed ones."""
    corpus = Corpus(opened, view, matcher, progress)
    findings: list[AuditFinding] = []
    outcomes = []
    for name in CHECKS:
        drafts: list[DraftFinding] = []
        unsupported = None
        try:
            for draft in check_named(name).find(corpus):
                drafts.append(draft)  # Those before an UnsupportedError count.
        except NotApplicableError:
            continue
        except UnsupportedError as error:
            unsupported = None if drafts else str(error)
        drafts.sort(key=lambda draft: (SEVERITIES.index(draft.severity), -len(draft.rows)))
        listed, unlisted = _listed(corpus, name, drafts, baseline, limit)
        findings += listed
        found = len(listed) + unlisted
        outcomes.append(CheckOutcome(name, "not checked" if unsupported else "checked", found, unsupported))
    judge = corpus.second_opinion
    untested = opened.vectors.audit_caveats(view) if opened.vectors else []
    result = Audit(
        tuple(findings), tuple(outcomes), len(corpus.live), (), judge.name, (*judge.warnings(), *untested)
    )
    return baseline.applied_to(result)


def _listed(
    corpus: Corpus, check: str, drafts: list[DraftFinding], baseline: Baseline, limit: int | None
) -> tuple[list[AuditFinding], int]:
    """The findings to list, and how many more there are that the baseline does not dismiss."""
    listed, seen, unlisted = [], Counter[bool](), 0
    for draft in drafts:
        corpus.pulse()
        fingerprints = _fingerprints(corpus, check, draft)
        is_dismissed = baseline.covers(fingerprints)
        seen[is_dismissed] += 1
        if limit is None or seen[is_dismissed] <= limit:
            listed.append(_finding(corpus, check, draft, fingerprints))
        elif not is_dismissed:
            unlisted += 1
    return listed, unlisted


def _fingerprints(corpus: Corpus, check: str, draft: DraftFinding) -> frozenset[str]:
    """Made from texts and not from ids, which in Markdown change whenever a line is added above."""
    parts = list(draft.identity)
    if not parts:
        parts = [
            draft.passages[stored.row].text if stored.row in draft.passages else masked(stored.text)
            for stored in corpus.read(draft.rows)
        ]
        parts += draft.other_ids
    scope = ""
    if draft.rows:
        memory = corpus.memory(draft.rows[0])
        scope = f"{memory.workspace}\0{memory.agent}"
    repeats = Counter(sameness_key(_LINE_NUMBER.sub("", part)) for part in parts or [masked(draft.message)])
    return frozenset(
        blake3(f"{check}\0{scope}\0{part}\0{nth}".encode(errors="replace")).hexdigest(8)
        for part, times in repeats.items()
        for nth in range(times)
    )


def _finding(corpus: Corpus, check: str, draft: DraftFinding, fingerprints: frozenset[str]) -> AuditFinding:
    quoted = corpus.view.read(draft.rows[: max(_QUOTED, draft.least_quoted)])
    return AuditFinding(
        check=check,
        severity=draft.severity,
        ids=tuple(dict.fromkeys([*corpus.ids(draft.rows), *draft.other_ids])),
        message=excerpt(draft.message),
        advice=check_named(check).ADVICE,
        quotes=tuple(quote(memory, draft.passages.get(memory.row)) for memory in quoted),
        write=draft.write,
        key=blake3("".join(sorted(fingerprints)).encode()).hexdigest(4),
        fix=fix_for(corpus, draft),
        fingerprints=fingerprints,
    )
