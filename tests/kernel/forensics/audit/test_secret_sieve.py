"""The sieve lets through every text that the search for secrets would look at."""

import pytest

from mnemoscope.kernel.forensics.audit.secret_sieve import likely_holders
from mnemoscope.kernel.text.secrets import CUES


def test_each_cue_is_found_in_its_own_text_after_wide_characters():
    texts = [text for cue in CUES for text in ("İ 雪 🙂", cue.upper() if cue.isascii() else cue)]
    assert likely_holders(texts) == list(range(1, len(texts), 2))


@pytest.mark.parametrize("texts", [[], [""], ["a"]])
def test_texts_shorter_than_a_cue(texts):
    assert likely_holders(texts) == []
