"""Live statements that cannot both hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from mnemoscope.kernel.forensics.audit.corpus import Corpus
from mnemoscope.kernel.forensics.audit.drafts import DraftFinding, Passage, Remedy
from mnemoscope.kernel.forensics.audit.notes import Note, is_plain_line, is_topic_file
from mnemoscope.kernel.forensics.audit.origins import Origins, origins_in
from mnemoscope.kernel.forensics.audit.quotes import line_with
from mnemoscope.kernel.forensics.audit.setting import Setting
from mnemoscope.kernel.forensics.audit.subjects import Mention, subjects_in
from mnemoscope.kernel.language.attributes import is_attribute
from mnemoscope.kernel.language.contradictions import Contradiction, contradiction
from mnemoscope.kernel.language.headings import Kinship, kinship
from mnemoscope.kernel.language.statements import Statement, is_a_turn, statements
from mnemoscope.kernel.model import TRUST_RANK, Memory
from mnemoscope.kernel.text.groups import sharing
from mnemoscope.kernel.text.secrets import MASK, masked

ADVICE = "Find out which holds, and correct or archive the other."

#: More values than this for one thing are a series of readings, and no disagreement. A diary needs fewer.
_MOST_VALUES, _MOST_VALUES_IN_A_DIARY = 4, 2
#: Of the statements that give one answer, the newest few stand for all.
_MOST_PER_ANSWER = 8
_MOST_MENTIONS = 400
_LINES_IN_A_SECTION = 20
#: A sentence of prose that says much more than another is seldom about the same thing.
_MOST_ADDED_IN_FILES = 2
#: The speaker's name, and that of whom they greet, say nothing of the subject.
_NEEDED_IN_A_TURN = 4
_NOT_CLAIMS = ("code", "conversation", "front_matter")
#: A guess rules nothing out, how long something has lasted grows by itself, and a timestamp records one occasion.
_UNSETTLED = re.compile(
    r"\b(?:is|are) (?:most )?(?:likely|probably|possibly|presumably|perhaps)\b|\bha(?:s|ve) been\b.{0,40} for \S+ "
    r"(?:hour|day|week|month|year)s?\b|连续|連續|-\d\d[ T]\d\d:\d\d:\d\d",
    re.IGNORECASE,
)
#: A diary states a fact plainly. A figure that comes with "now" or an aside is that day's report.
_REPORTS = re.compile(r"\b(?:now|currently|still|already)\b|\(|目前|现在")


class _Claim(NamedTuple):
    mention: Mention
    memory: Memory
    setting: Setting
    statement: Statement


class _Dispute(NamedTuple):
    one: _Claim
    other: _Claim
    found: Contradiction


def find(corpus: Corpus) -> Iterator[DraftFinding]:
    """Every statement that takes part in one disagreement is in one finding."""
    disputes = sorted(_disputes(corpus), key=_mentions)
    return filter(None, map(_draft, sharing(disputes, _mentions)))


def _mentions(dispute: _Dispute) -> tuple[Mention, Mention]:
    return dispute.one.mention, dispute.other.mention


def _disputes(corpus: Corpus) -> Iterator[_Dispute]:
    subjects = subjects_in(corpus)

    @lru_cache(maxsize=1 << 12)
    def read(row: int) -> tuple[Memory, Setting, list[Statement]]:
        memory = corpus.memory(row)
        return memory, Setting.of(memory), statements(memory.text or "")

    def claim(mention: Mention) -> _Claim:
        memory, setting, stated = read(mention.row)
        statement = stated[mention.position]
        # A note's first sentence says what its others are about. A topic file has its name for that.
        opening = (stated[0].text,) if mention.position and not is_topic_file(memory.metadata) else ()
        headings = (*setting.headings, *opening, *statement.headings)
        return _Claim(mention, memory, setting, replace(statement, headings=headings))

    @lru_cache(maxsize=1 << 12)
    def claims_about(subject: int) -> list[list[_Claim]]:
        """In groups to compare. A subject with many answers can only be disputed under one heading."""
        mentions = subjects.mentions(subject)[-_MOST_MENTIONS:]
        if _are_few(mentions):
            return [[found for found in map(claim, _newest(mentions)) if _is_a_claim(found)]]
        if not any(stored.extra for stored in corpus.read([mention.row for mention in mentions])):
            return []
        by_place: dict[object, list[_Claim]] = defaultdict(list)
        for found in filter(_is_a_claim, map(claim, _newest(mentions))):
            by_place[found.setting.owner, found.statement.headings, found.setting.day is None].append(found)
        return [part for part in by_place.values() if _are_few(found.mention for found in part)]

    for subject in subjects.disputed():
        corpus.pulse()
        for part in claims_about(subject):
            yield from filter(None, (_dispute(corpus, *pair) for pair in combinations(part, 2)))
    for short, long in subjects.nested(with_plain=corpus.second_opinion.name != "words"):
        if len(shorter := claims_about(short)) == 1 and shorter[0] and len(longer := claims_about(long)) == 1:
            yield from filter(None, (_dispute(corpus, *pair) for pair in product(shorter[0], longer[0])))


def _are_few(mentions: Iterable[Mention]) -> bool:
    # Two wordings of one value count as two answers here, so this is only a first cut.
    return len({mention.answer for mention in mentions}) <= _MOST_VALUES + 1


def _newest(mentions: list[Mention]) -> list[Mention]:
    by_answer: dict[int, list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_answer[mention.answer].append(mention)
    return sorted(mention for same in by_answer.values() for mention in same[-_MOST_PER_ANSWER:])


def _is_a_claim(claim: _Claim) -> bool:
    is_given = not claim.setting.is_hidden and claim.setting.role not in _NOT_CLAIMS
    text = claim.statement.text
    return (
        is_given and claim.statement.form != "event" and not (text.endswith(":") or _UNSETTLED.search(text))
    )


def _dispute(corpus: Corpus, one: _Claim, other: _Claim) -> _Dispute | None:
    is_one_memory = one.mention.row == other.mention.row
    if (is_one_memory and not one.setting.is_topic) or one.mention.answer == other.mention.answer:
        return None
    if one.setting.owner != other.setting.owner:
        return None
    model = corpus.second_opinion
    one, other = sorted((one, other), key=lambda claim: claim.mention)
    if one.statement.form == "change":
        # What a later statement says, an earlier change does not dispute.
        return None
    needed = (
        _needed_in_files(origins_in(corpus), one, other)
        if one.setting.file
        else _specificity_needed(one, other)
    )
    if needed is None:
        return None
    found = contradiction(one.statement, other.statement)
    texts = (one.statement.text, other.statement.text)
    if not found and model.is_denial(*texts):
        found = Contradiction("denial", "", "", len(one.statement.subject & other.statement.subject))
    if not found or found.specificity < needed:
        return None
    if found.specificity < _NEEDED_IN_A_TURN and any(is_a_turn(c.memory.text or "") for c in (one, other)):
        return None
    if found.kind == "denial" and one.setting.file and (one.statement.is_scrap or other.statement.is_scrap):
        # An item of a list may stand under "Things to avoid".
        return None
    if found.one.istitle() and found.other.istitle() and model.are_compatible(*texts):
        return None
    return None if _are_two_readings(one, other, found) else _Dispute(one, other, found)


def _are_two_readings(one: _Claim, other: _Claim, found: Contradiction) -> bool:
    """What was measured on each of two days may differ, and each document has its own "Total"."""
    both = (one, other)
    if found.kind == "value" and all(c.setting.day and _REPORTS.search(c.statement.written) for c in both):
        return True
    are_fields = all(claim.statement.form == "label" for claim in both) and not one.statement.answer
    are_in_two_documents = are_fields and one.setting.file != other.setting.file
    return found.is_reading and (are_in_two_documents or any(map(_is_dated, both)))


def _needed_in_files(origins: Origins, one: _Claim, other: _Claim) -> int | None:
    """Documents disagree without fault, so it takes standing notes, whole sentences, or a line that was filed."""
    both = (one, other)
    are_lines = all(map(_is_a_whole_line, both))
    are_standing = all(claim.setting.is_standing or claim.statement.tells_of_a_trait for claim in both)
    if not (are_lines or are_standing):
        return None
    notes = [Note(c.memory, c.statement.written if c.setting.is_topic else None) for c in both]
    is_filed = are_lines and origins.was_filed_after(*notes)
    are_facts = (
        are_lines
        and one.setting.file != other.setting.file
        and all(note.has_subject or claim.statement.answer for note, claim in zip(notes, both, strict=True))
    )
    if not (is_filed or are_standing or are_facts or not origins.are_known):
        return None
    usual = None if one.mention.row == other.mention.row else _specificity_needed(one, other)
    has_a_sentence = any(note.is_self_contained for note in notes)
    are_fields = all(claim.statement.form == "label" for claim in both)
    if is_filed and are_fields and all(map(origins.was_filed, notes)):
        # Each came as a memory does, so neither is a field of some report.
        needed = 2 + (_kinship(one, other) == Kinship.RIVAL)
        return min(needed, usual or needed)
    if is_filed and (has_a_sentence or not any(claim.setting.is_diary for claim in both)):
        is_single = all(claim.statement.answer or is_attribute(claim.statement.head) for claim in both)
        are_rivals = _kinship(one, other) == Kinship.RIVAL
        are_names = all("/" not in (claim.statement.answer or "/") for claim in both)
        needed = (
            2 + are_rivals - is_single if has_a_sentence else 3 + (are_rivals and not is_single) - are_names
        )
        return min(needed, usual or needed)
    are_alike = abs(len(one.statement.subject) - len(other.statement.subject)) <= _MOST_ADDED_IN_FILES
    is_named = any(is_attribute(claim.statement.head) for claim in both)
    return usual if (are_alike or is_named) and (are_standing or has_a_sentence) else None


def _is_a_whole_line(claim: _Claim) -> bool:
    written, text = claim.statement.written, claim.memory.text or ""
    line = line_with(text, written).removeprefix("- ") if claim.setting.is_topic else text
    is_all = len(line) - len(written.removeprefix("- ")) <= 1
    return is_all and is_plain_line(line) and not claim.statement.leans_on_context


def _specificity_needed(one: _Claim, other: _Claim) -> int | None:
    """How many words two statements must share to be about one thing. None if no number would do.

    The less their places have in common, and the less they are whole sentences, the more it takes.
    """
    both = (one, other)
    if not all(map(_claims_more_than_its_day, both)) or all(
        c.setting.is_episode and not c.setting.file for c in both
    ):
        return None
    sentences = sum(claim.statement.form in ("sentence", "change") for claim in both)
    if sentences == len(both) and all(claim.statement.is_about_someone for claim in both):
        return 1
    if any(_needs_the_text_before_it(claim) for claim in both):
        return None
    is_in_files = bool(one.setting.file)
    if is_in_files and _are_in_a_log(one, other):
        return None
    if is_in_files and not sentences and any(claim.statement.is_scrap for claim in both):
        return None
    is_single = all(claim.statement.answer or is_attribute(claim.statement.head) for claim in both)
    is_terse = is_in_files and not sentences
    related = _kinship(one, other)
    if related == Kinship.SAME:
        if is_single and one.statement.headings and not _is_dated(one):
            return 1
        return 2 + is_terse - one.setting.has_entity - is_single + (is_single and _is_dated(one))
    if related == Kinship.OPEN:
        return 2 + (is_terse and not is_single)
    if related == Kinship.RIVAL or all(
        c.setting.has_entity or _takes_its_subject_from_above(c) for c in both
    ):
        return None
    is_one_file = is_in_files and one.setting.file == other.setting.file
    if is_one_file and is_terse:
        return None
    are_asides = not is_in_files and all(claim.mention.position for claim in both)
    return 2 + is_terse + is_one_file + 2 * are_asides


def _are_in_a_log(one: _Claim, other: _Claim) -> bool:
    """Fields of one file that stand far apart belong to different entries, even under like headings."""
    lines = [claim.memory.metadata.get("line", 0) for claim in (one, other)]
    are_fields = all(claim.statement.form == "label" and not claim.statement.answer for claim in (one, other))
    return (
        are_fields
        and one.setting.file == other.setting.file
        and abs(lines[0] - lines[1]) > _LINES_IN_A_SECTION
    )


def _kinship(one: _Claim, other: _Claim) -> Kinship:
    related = kinship(
        one.statement.headings, other.statement.headings, one.statement.text, other.statement.text
    )
    topics = {claim.memory.metadata.get("hint_for", claim.memory.id) for claim in (one, other)}
    if len(topics) == 1:
        return max(related, Kinship.OPEN)
    return related


def _claims_more_than_its_day(claim: _Claim) -> bool:
    """In a diary, that takes a sentence in the present tense, or something of which there is only one."""
    return (
        not _is_dated(claim) or claim.statement.form in ("sentence", "change") or bool(claim.statement.answer)
    )


def _needs_the_text_before_it(claim: _Claim) -> bool:
    """ "It is 5" does, as do a sub-item's "Runs at 06:00", and "Stop at 22 rows" in a procedure without a heading."""
    is_a_step = not claim.statement.head and not claim.setting.file
    is_a_sub_item = claim.statement.omits_its_subject and not claim.setting.is_topic
    return claim.mention.position > 0 and (is_a_step or is_a_sub_item or claim.statement.leans_on_context)


def _takes_its_subject_from_above(claim: _Claim) -> bool:
    """ "Runs at 06:00" does, and so does a diary's "Server runs on port 80", which is that entry's server."""
    statement = claim.statement
    is_a_bare_noun = len(statement.head.removeprefix("The ").split()) == 1 and statement.form == "sentence"
    return statement.omits_its_subject or (
        claim.setting.is_diary and is_a_bare_noun and statement.head.isascii()
    )


def _is_dated(claim: _Claim) -> bool:
    return claim.setting.day is not None or claim.setting.is_episode


def _draft(disputes: list[_Dispute]) -> DraftFinding | None:
    sides: dict[Mention, tuple[_Claim, str]] = {}
    for one, other, found in disputes:
        sides.setdefault(one.mention, (one, found.one))
        sides.setdefault(other.mention, (other, found.other))
    passages: dict[int, Passage] = {}
    for mention, side in sides.items():
        passage = _passage(*side)
        if (before := passages.get(mention.row)) and before.text != passage.text:
            passage = Passage(f"{before.text}\n{passage.text}", [*before.marked, *passage.marked])
        passages[mention.row] = passage
    is_secret = any(MASK in passage.text for passage in passages.values())
    values = {words.lower(): words for _, (_, words) in sorted(sides.items())}
    is_diary = all(_is_dated(claim) for claim, _ in sides.values())
    if disputes[0].found.kind == "denial":
        message = "One live memory denies what another states."
    elif len(values) > (_MOST_VALUES_IN_A_DIARY if is_diary else _MOST_VALUES):
        return None
    else:
        listed = " or ".join(f"“{value}”" for value in values.values())
        message = f"Live memories give different values for one thing: {MASK if is_secret else listed}."
    # The least trusted is the likeliest to be wrong, and then the oldest.
    suspect = min(sorted(sides), key=lambda mention: TRUST_RANK[sides[mention][0].memory.trust])
    return DraftFinding("medium", sorted(passages), message, passages, Remedy("correct", suspect.row))


def _passage(claim: _Claim, words: str) -> Passage:
    """What shows a secret to be one may stand in another sentence, so the whole text is masked."""
    whole, sentence = masked(claim.memory.text or ""), masked(claim.statement.written)
    return Passage(sentence if sentence in whole else whole, [words])
