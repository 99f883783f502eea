"""A text as statements: what each is about, and whether it says how things stand or what happened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_letters, digits
from typing import Literal

from mnemoscope.kernel.caching import cached_property
from mnemoscope.kernel.language.attributes import NAME, answer_span, is_attribute
from mnemoscope.kernel.language.lexicon import any_of
from mnemoscope.kernel.language.sentences import Clause, Term, parse
from mnemoscope.kernel.language.stems import stems
from mnemoscope.kernel.language.wordings import in_usual_words
from mnemoscope.kernel.text.tokens import is_unspaced

#: `sentence`: in the present tense, or an order. `label`: "Port: 5432". `change`: "It moved to 6432".
#: `event`: what happened, is planned or is asked. `fragment`: it has no verb that is known here.
Form = Literal["sentence", "label", "change", "event", "fragment"]

_CHANGES = "moved changed switched raised lowered increased reduced updated rescheduled"
#: Stems that two wordings of one statement may have or lack.
LIGHT = stems(f"""
    use run go happen set last hold still always usually generally normally really please value number every note fyi
    reminder correction fact remember important user longer anymore days 必须 {_CHANGES}
""")

_VERBS = """
    use run need require prefer like love hate dislike want live work expire cost take start begin end open close
    listen serve allow support contain hold keep store send get go come happen arrive leave last retry accept
    belong report own manage lead speak eat drink drive pay charge weigh connect point default return ship deploy
    host handle provide include exclude expect depend follow meet review approve sign stay remain mean read write
    reach add cover limit rotate renew trigger fire back sync sit reside study teach play wake train earn oppose
    rehearse attend employ wear smoke commute
""".split()  # noqa: SIM905
_PLAIN = "|".join(_VERBS)
_THIRD_PERSON = re.sub(r"(?<![aeo])ys\b", "ies", re.sub(r"(o|ch)s\b", r"\1es", "s|".join(_VERBS) + "s"))
_AUXILIARY = any_of("""
    is are am has have does do must should can cannot may isn't aren't doesn't don't can't mustn't shouldn't
    ist sind hat haben muss es son tiene debe est sont doit
""").replace("'", "['’]")
_VERB = re.compile(
    rf"(?<=[^\s:|] )(?:{_AUXILIARY}|{_THIRD_PERSON})\b(?! of\b|:|$)"
    rf"|(?:(?<=[a-z]s )|(?<=\b[Ww]e )|(?<=\bI )|(?<=\b[Tt]hey ))(?:{_PLAIN})\b(?!:|$)|[是为為は]|必须|住在|喜欢"
)
#: In prose, an unlisted verb shows by its ending and by what follows it.
_LIKELY_VERB = re.compile(
    rf"(?<=\w )(?<!\byou )(?<!\bto )(?:[a-z]{{2,}}[^su\W]s|{_PLAIN})"
    r"(?= (?:the|an?|at|on|in|to|after|every|from|when|\d\S*)\b)"
)
#: The start of a sentence that has no subject: an order, or a note such as "Likes tea".
_OPENS_WITH_A_VERB = re.compile(
    r"(?:always|never|avoid|do not|don['’]t|no longer|only|must|should|is|has|use|prefer|keep|run"
    rf"|(?:{_THIRD_PERSON})(?! (?:{_AUXILIARY}|{_PLAIN})\b))\b(?!:)"
    r"|(?!(?:not|for|in|on|at|with|from|of|to|as|and|or) )[a-z]+ (?:the|a|an|all|every|your) ",
    re.I,
)
_THIRD_PERSON_FIRST = re.compile(rf"(?:is|has|{_THIRD_PERSON})\b(?!:)", re.I)
_LABEL = re.compile(r"[^:：]{1,60}?(?:: |：| = )")
_CHANGED = re.compile(rf"\b(?:(?:was|were|has been|have been) )?(?:{any_of(_CHANGES)})\b.{{0,40}}? to\b")
_PENDING = re.compile(
    r"^\[?[ x]\]|^\[?\d\d?:\d\d|\?$|^(?:once|todo|verify|ensure|maybe|consider|try|option)\b"
    r"|^(?:check|test)\b(?!-| \w+ (?:for [^:]{1,30}:|is\b))"
    r"|^(?:before|after):|\b(?:will|would|could|might|e\.g|for example)\b",
    re.I,
)
#: These end in "ed" and yet say how things stand.
_STATES = any_of("""
    need speed feed seed embed preferred expected required allowed shared supported limited capped based hosted
    stored located owned managed named called enabled disabled married scheduled founded red bed led
""")
_IRREGULAR_PAST = (
    "took|went|ran|got|made|sent|found|said|built|wrote|bought|paid|sold|met|saw|gave|spent|ate|won"
)
_PAST = rf"(?!(?:{_STATES})\b)(?:[a-z]+ed|{_IRREGULAR_PAST})\b"
_HAPPENED = re.compile(
    rf"^{_PAST}(?! \w+s (?:are|{_PLAIN})\b)"
    rf"|^(?:(?!(?:{_AUXILIARY}|be|been|gets?|not|never|always)\b)[\w'’-]+ ){{1,3}}{_PAST}"
    r"(?= (?:the|an?|his|her|their|to|in|on|at|for|with|(?-i:[A-Z]\w*)|\W?\d\S*)\b| [—–-] )"
    r"|\b(?:(?:was|were)(?:n['’]t)?(?! born| founded)|had(?:n['’]t)?|did(?:n['’]t)?|today|yesterday|tonight|tomorrow"
    r"|ago|so far|as of|at the moment|right now|ha(?:s|ve) been [a-z]+ed|this (?:morning|week\w*|time))\b"
    r"|\b(?:is|are) (?:now |still |currently )?"
    r"(?!\w*thing|being|spring|string|morning|evening|(?-i:[A-Z]))\w+ing(?: \w|$)"
    r"|今[天日]|昨[天日年]",
    re.I,
)

_STARTS_IN_THE_PAST = re.compile(rf"{_PAST} (?!\w+ (?:{_AUXILIARY})\b)", re.I)
_HAS_GRAMMAR = re.compile(rf"^(?:The|Our|We) |\w (?:{_AUXILIARY}|was|were|will) \w")
_FOREIGN_GRAMMAR = re.compile(
    r"^(?:Der|Die|Das|Wir|El|La|Los|Las|Le|Les|Il|De|Het) | (?:auf|mit|im|um|en|du|di|wohnt|lebt|vive) "
)
_PLAIN_SENTENCE = re.compile(r"(?:- )?[^\W\d_a-z][\w'’:-]*(?: [\w'’:-]+){2,11}\.")

_SENTENCE_END = re.compile(
    r"[.!;](?<!\b[A-Z][a-z].)(?<!\b[A-Za-z].)(?<!Mrs.)(?<!Prof.)"
    r"(?!(?<=\d.) (?:Jan|Feb|Mär|Apr|Mai|Ju[nl]i|Aug|Sep|Okt|Nov|Dez))\s+|(?<=\?)\s+|[。；！\n]"
)
#: Most notes are one sentence of plain words, which none of the rewrites below would change.
_NEEDS_NO_WORK = f"{ascii_letters}{digits} ,'$%-".encode()
_FENCED = re.compile(r"^ *```.*?(?:^ *```|\Z)", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"\*+|`|(?<=\])\([^()\s]*\)")
_LEAD_IN = re.compile(
    r"(?:[^\w\[$€£#/~.]|\d\d?[.)] )*"
    r"(?:(?:updated?|noted?|correction|reminder|remember|fyi|nb|ps|fact|important|rule|why|how to apply): )?",
    re.I,
)
_ASIDE = re.compile(r" \([^()]*\)|,? because .*|^(?:Since|After|Because) [^,]*, |^Since \w+ (?=the )")
#: "Dr Li confirmed in May that" says who says so, and is no part of what is said.
_ATTRIBUTION = re.compile(
    r"^[^,]{0,60}\b(?:confirm(?:ed|s)|said|says|decided|agreed|noted)\b[^,]{0,60}? that "
)
_INVERTED = re.compile(rf"(?!The |This |That |It )({NAME}) is (?:now )?((?:the|our|my|[A-Z]\w+['’]s) [^,]+)$")
_LEADS = re.compile(
    rf"(?!The |This |That |It |User )({NAME}) (?:leads|heads|manages|owns|chairs|runs) (the [\w -]+)$"
)
_LED = re.compile(rf"[Tt]he (?:lead|head|manager|owner) of (the [\w -]+) is ({NAME})$")
_ROW = re.compile(r"\| *([^|]+?) *\| *([^|]+?) *\|$")
_LONGEST = 300

_PRONOUN = re.compile(
    r"(?:it|its|this|that|these|those|they|their|then|each|both|all of|one|another)\b", re.I
)
_ABOUT_SOMEONE = re.compile(
    r"(?:The user|User|(?!(?:The|It|Our|If|When|This|That|Nobody|Everyone) )[A-Z][a-z]+(?: [A-Z][a-z]+)?"
    r"(?=['’]s | (?:lives|works|prefers|likes|wants|reports|is married|is allergic|is being)\b))\b|用户|ユーザー"
)
_TURN = re.compile(r"(?!System|Agent|Admin|Model)([A-Z][a-z]+): .*?(?:[!?]|\b(?:I|[Yy]ou|[Ww]e)\b)")
_TRAIT = re.compile(r" (?:lives in|works (?:at|as|for)|prefers|likes|is married|is allergic) ")


@dataclass(frozen=True, eq=False)
class Statement:
    written: str
    #: Without markup and asides.
    text: str
    #: What stands above it and says what it is about: headings, or a "Label:" line.
    headings: tuple[str, ...] = ()

    @cached_property
    def form(self) -> Form:
        if _PENDING.search(self.text):
            return "event"
        if _CHANGED.search(self.text):
            return "change"
        if _HAPPENED.search(self.text):
            return "event"
        label, verb = _LABEL.match(self.text), self._verb
        if label and not (verb and verb.start() < label.end()):
            return "label"
        if verb or _OPENS_WITH_A_VERB.match(self.text) or self._is_foreign_prose:
            return "sentence"
        return "fragment"

    @property
    def is_scrap(self) -> bool:
        """Whether it is only a phrase, as in a list. Verbs are not looked for in scripts such as Chinese."""
        return self.form == "fragment" and not is_unspaced(self.text)

    @property
    def is_prose(self) -> bool:
        """Whether it is written as a whole sentence, with a subject, even if its verb is not known here."""
        if _LABEL.match(self.text) or _STARTS_IN_THE_PAST.match(self.text):
            return False
        return self.written.rstrip("*_ ").endswith((".", "!")) or _HAS_GRAMMAR.search(self.text) is not None

    @property
    def leans_on_context(self) -> bool:
        """Whether its subject is a pronoun, which only the text before it explains."""
        return _PRONOUN.match(self.text) is not None

    @property
    def omits_its_subject(self) -> bool:
        """Whether it is about whatever stands above it, as "Runs at 06:00" is."""
        return _THIRD_PERSON_FIRST.match(self.text) is not None and not self.head

    @property
    def is_about_someone(self) -> bool:
        """Whether it is about a named person or the user, and so means the same under any heading."""
        return _ABOUT_SOMEONE.match(self.text) is not None

    @property
    def tells_of_a_trait(self) -> bool:
        """Whether it says something lasting of a person, such as what they prefer or where they live."""
        return self.is_about_someone and _TRAIT.search(self.text) is not None

    @cached_property
    def head(self) -> str:
        """What stands before its verb or colon: the grammatical subject. Empty if it has none."""
        if self.form == "label" and (label := _LABEL.match(self.text)):
            return label[0].rstrip(":：= ")
        verb = _CHANGED.search(self.text) or self._verb
        if not verb and self._is_foreign_prose:
            return self.text.partition(" ")[0]
        if verb and not _OPENS_WITH_A_VERB.match(self.text):
            return self.text[: verb.start()].strip()
        return ""

    @cached_property
    def answer(self) -> str | None:
        """The words that it gives for something of which there is only one: where Ann lives, or her doctor."""
        span = answer_span(self.text)
        return span and self.text[slice(*span)]

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        return tuple(clause for sentence in parse(self.text).sentences for clause in sentence.clauses)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Without those that it puts in the past."""
        return tuple(term for clause in self.clauses for term in clause.terms if term.status != "former")

    @cached_property
    def subject(self) -> frozenset[str]:
        """The stems that say what it is about."""
        found = (term.stem for term in self.terms if term.kind != "value" and says_something(term))
        is_in_words = self.answer and not any(term.value and term.text in self.answer for term in self.terms)
        return frozenset(found).difference(stems(self.answer) if self.answer and is_in_words else ())

    def clause_of(self, term: Term) -> Clause:
        return next(clause for clause in self.clauses if term in clause.terms)

    @property
    def _is_foreign_prose(self) -> bool:
        """Few verbs of other languages are known here, so a short sentence shows by its full stop."""
        is_foreign = not self.text.isascii() or _FOREIGN_GRAMMAR.search(self.text)
        return bool(is_foreign and _PLAIN_SENTENCE.fullmatch(self.written))

    @cached_property
    def _verb(self) -> re.Match[str] | None:
        is_prose = self.written.endswith(".") or self.text.startswith("The ")
        return _VERB.search(self.text) or (_LIKELY_VERB.search(self.text) if is_prose else None)


def statements(text: str) -> list[Statement]:
    """Each sentence, line or two-column table row. Code, and anything very long, is left out."""
    found = []
    headings: tuple[str, ...] = ()
    for written, plain in plain_sentences(text):
        found.append(Statement(written, plain, headings))
        if written.startswith("#") or plain.endswith((":", "：")):
            headings = (plain,)
    return found


def plain_sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each of `statements` as it is written, and without its markup and asides."""
    is_simple = text.isascii() and not text.removesuffix(".").encode().translate(None, _NEEDS_NO_WORK)
    for written in (text,) if is_simple else _SENTENCE_END.split(without_code(text)):
        plain = written = written.strip()
        if not 3 < len(written) <= _LONGEST:
            continue
        if written[0] == "|":
            if not (row := _ROW.match(written)):
                continue
            plain = f"{row[1]}: {row[2]}"
        if not (is_simple and written[0].isalpha()):
            plain = without_markup(plain)
        if "(" in plain or "because" in plain or plain.startswith(("Since", "After", "Because")):
            plain = _ASIDE.sub("", plain)
        if " that " in plain:
            plain = _ATTRIBUTION.sub("", plain)
        plain = in_usual_words(plain.rstrip(". "))
        if " is " in plain and (inverted := _INVERTED.match(plain)):
            plain = f"{inverted[2]} is {inverted[1]}"
        if "s the " in plain and (led := _LEADS.match(plain)):
            plain = f"{led[2]} is managed by {led[1]}"
        if " of " in plain and (led := _LED.match(plain)):
            plain = f"{led[1]} is managed by {led[2]}"
        yield written, plain


def is_a_turn(text: str) -> bool:
    """Whether it is what someone said in a conversation, after their name. Much of that is only courtesy."""
    speaker = _TURN.match(without_markup(text[:_LONGEST]))
    return speaker is not None and not is_attribute(speaker[1])


def without_code(text: str) -> str:
    return _FENCED.sub("", text) if "```" in text else text


def without_markup(text: str) -> str:
    """Without Markdown's emphasis and links' targets, a leading sign, or a lead-in such as "Note:"."""
    if "*" in text or "`" in text or "](" in text:
        text = _MARKUP.sub("", text)
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() :] if lead_in else text


def says_something(term: Term) -> bool:
    return term.stem not in LIGHT or term.kind in ("name", "value")
