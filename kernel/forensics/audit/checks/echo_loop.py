"""One statement that the agent keeps storing again."""

from collections.abc import Iterator

from mnemoscope.kernel.forensics.audit.corpus import Corpus
from mnemoscope.kernel.forensics.audit.drafts import DraftFinding, Remedy, UnsupportedError
from mnemoscope.kernel.forensics.audit.families import Family, causes_in
from mnemoscope.kernel.text.display import count

ADVICE = "Repeats outrank other memories. Check the first, and archive the rest."


def find(corpus: Corpus) -> Iterator[DraftFinding]:
    if corpus.view.log.span() is None:
        raise UnsupportedError("nothing is dated, so repeats show only as duplicates")
    return (_draft(corpus, group) for group in causes_in(corpus) if group[0].is_echo)


def _draft(corpus: Corpus, group: list[Family]) -> DraftFinding:
    first, *repeats = (note.memory for note in group[0].notes)
    authors = {memory.author for memory in repeats}
    by = f" by {author}" if len(authors) == 1 and (author := authors.pop()) else ""
    recalls = corpus.view.log.numbers(memory=first.id, ops=("trace", "recall"), until=repeats[-1].write)
    fed_back = ", and was recalled in between" if recalls else ""
    message = f"One statement was stored again {len(repeats):,} times{by}{fed_back}. Every copy is live."
    if len(group) > 1:
        message += f" The same writes repeated {count(len(group) - 1, 'other statement')}."
    return DraftFinding(
        "high" if recalls else "medium",
        list(dict.fromkeys(row for family in group for row in family.rows)),
        message,
        {row: passage for family in reversed(group) for row, passage in family.passages().items()},
        Remedy("archive", repeats[-1].row),
        identity=[
            passage.text for family in group if family.is_echo for passage in family.passages().values()
        ],
    )
