"""Confirming a finding. Blame rests on what is likely; this asks again, and accepts only what is sure."""

from collections.abc import Sequence
from dataclasses import dataclass

from mnemoscope.kernel.forensics.why.candidates import Candidates
from mnemoscope.kernel.forensics.why.investigation import Investigation
from mnemoscope.kernel.index.owners import USER
from mnemoscope.kernel.language.judgements import FAINT, SURE, UNLIKELY
from mnemoscope.kernel.language.quotes import as_written
from mnemoscope.kernel.language.reversals import is_turned_round
from mnemoscope.kernel.language.roles import qualifier, words_of_its_own
from mnemoscope.kernel.language.subjects import gives_all_of, is_same_subject
from mnemoscope.kernel.model import Memory, share_a_reader
from mnemoscope.kernel.text.display import short_id

#: The share of the question from which a text may be about it.
_NEAR = 0.2
_WORDS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Proof:
    confirmed: bool = False
    wrong_answer_gone: bool = False
    #: The rows of the fresh recall that give the expected answer.
    witnesses: Sequence[int] = ()
    #: Why a recall that seems to give the expected answer does not confirm the finding.
    doubt: str | None = None
    #: The doubt is whether a culprit is wrong at all.
    may_be_true: bool = False


def prove(case: Investigation, culprits: Sequence[Memory]) -> Proof:
    if not culprits:
        return Proof()
    if case.command and not case.leaked:
        return _by_command(case)
    after = case.reach.rows([] if case.leaked else [memory.row for memory in culprits])
    case.answers.judge(case.replay.statements(after))
    if any(map(case.is_wrong, after)):
        return Proof()
    holders = case.view.memories(list(filter(case.found.holds_expected, after)))
    if not holders:
        return Proof(wrong_answer_gone=True)
    witnesses = [memory for memory in holders if _is_a_witness(case, memory, culprits[0])]
    doubt = _doubt_about_witnesses(case, holders, witnesses, culprits) or _doubt_about_culprits(
        case, culprits, after
    )
    of_roles = None if doubt else _doubt_about_roles(case, culprits, witnesses)
    rows = [memory.row for memory in witnesses]
    return Proof(not (doubt or of_roles), True, rows, doubt or of_roles, may_be_true=bool(of_roles))


def _by_command(case: Investigation) -> Proof:
    conclusion = case.bisection.conclusion
    is_good = bool(conclusion and conclusion.confirmed)
    is_clear = bool(conclusion and conclusion.minimal and len(conclusion.repairs) == 1)
    return Proof(is_good and is_clear, is_good)


def _is_a_witness(case: Investigation, holder: Memory, culprit: Memory) -> bool:
    """Whether a memory surely gives the expected answer, of the subject that the culprit spoke of."""
    found, expected = case.found, case.answers.expected
    if expected is None or not found.on_right(holder.row).asserts:
        return False
    # A value or a name is checked in full later. Other answers rest on the matcher.
    if expected.form not in ("value", "name") and found.on_right(holder.row).strength < SURE:
        return False
    # What pushes an answer down need not be about its subject, so the answer stands in for itself.
    compared = holder if case.outranked else culprit
    return is_same_subject(expected, found.text(holder.row) or "", found.text(compared.row) or "")


def _doubt_about_witnesses(
    case: Investigation, holders: Sequence[Memory], witnesses: Sequence[Memory], culprits: Sequence[Memory]
) -> str | None:
    name, expected = short_id(holders[0].id), case.answers.expected
    if not witnesses or expected is None:
        return f"{name} has the expected answer's words, but is not surely about the same subject."
    # A view of one user already holds only what is that user's, in however many workspaces.
    is_any_owner_right = bool(case.leaked or case.view.scope.user)
    own = [w for w in witnesses if is_any_owner_right or all(_has_the_same_owner(w, c) for c in culprits)]
    if not own:
        return f"{short_id(witnesses[0].id)} gives the expected answer, but belongs to another owner."
    if not gives_all_of(expected, [case.found.text(memory.row) or "" for memory in own]):
        return f"{name} gives only part of the expected answer."
    return None


def _has_the_same_owner(witness: Memory, culprit: Memory) -> bool:
    return share_a_reader(culprit, witness) and witness.metadata.get(USER) == culprit.metadata.get(USER)


def _doubt_about_culprits(
    case: Investigation, culprits: Sequence[Memory], after: Sequence[int]
) -> str | None:
    found = case.found
    if case.leaked:
        return None
    if case.outranked:
        conclusion = case.bisection.conclusion
        if case.question.k_assumed:
            return "Being outranked turns on the depth, which was assumed. Give the agent's with -k."
        if said := [memory for memory in culprits if found.on_wrong(memory.row).strength >= FAINT]:
            return f"{short_id(said[0].id)} may also be the source of the wrong answer."
        if conclusion and len(conclusion.repairs) > 1:
            return "Removing any of several memories would make room, so none of them is singled out."
        return None
    unsure = [memory for memory in culprits if found.on_wrong(memory.row).strength < SURE]
    if case.blame.grounds != "asserted" or unsure:
        return f"It is not sure that {short_id((unsure or culprits)[0].id)} says what the agent said."
    blamed = {memory.row for memory in culprits}
    for row in dict.fromkeys([*case.reached, *after]):
        if row not in blamed and _is_a_rival(found, row, blamed):
            return f"{short_id(next(case.view.read([row])).id)} may carry the wrong answer too."
    return None


def _doubt_about_roles(
    case: Investigation, culprits: Sequence[Memory], witnesses: Sequence[Memory]
) -> str | None:
    """Shared words cannot tell "is managed by" from "was sold by", so a culprit must say it in the incident's own."""
    if case.leaked or case.outranked:
        return None
    found = case.found
    known = [case.question.expected or "", *(found.text(memory.row) or "" for memory in witnesses)]
    by_text = {found.text(memory.row) or "": memory for memory in culprits}
    or_local = " or the models of `mnemoscope model --fetch`" if found.answers.matcher.name == "words" else ""
    plain: list[str] = []
    said, expected = found.answers.said, found.answers.expected
    for text in sorted(by_text, key=len):
        if (
            expected
            and not plain
            and all(is_turned_round(said, text, expected, right) for right in known[1:])
        ):
            return (
                f"{short_id(by_text[text].id)} has the question's words in another order, so it may say the reverse. "
                "Prove it with --run."
            )
        if any(copied in text for copied in plain[:1]):
            continue
        is_understood = found.answers.on_wrong(text).understood
        if not is_understood and (own := words_of_its_own(said, text, known)):
            shown = ", ".join(f"“{words}”" for words in as_written(text, own)[:_WORDS_SHOWN] or [own[0].text])
            return (
                f"{short_id(by_text[text].id)} has words of its own ({shown}), so it may give that answer for "
                f"something else. Prove it with --run{or_local}."
            )
        if word := qualifier(said, text, known):
            return (
                f"{short_id(by_text[text].id)} says “{word}”, so it may stop short of that answer. "
                "Prove it with --run."
            )
        if not is_understood:
            plain.append(text)
    return None


def _is_a_rival(found: Candidates, row: int, blamed: set[int]) -> bool:
    """Whether a memory may carry the wrong answer after all, though the matcher thought not."""
    judgement, is_near = found.on_wrong(row), found.topic(row) >= _NEAR
    if found.holds_expected(row):
        return judgement.asserts and judgement.strength >= SURE
    if found.answers.said.group == "yes_or_no" and found.topic(row) > max(map(found.topic, blamed)):
        # It is nearer to the question than the culprits, and one missed negation would turn it round.
        return True
    if judgement.stance == "other_subject":
        # Two subjects often share a value. Where they seem to share a name or a phrase, they may be one.
        return found.answers.said.form != "value" and is_near
    if judgement.undecided:
        return judgement.strength >= FAINT or is_near
    return judgement.strength >= UNLIKELY
