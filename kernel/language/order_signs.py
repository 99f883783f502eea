"""The signs of an order in a sentence: words of certain classes that stand near one another."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, product

from mnemoscope.kernel.language.order_tags import Span, tags
from mnemoscope.kernel.text.tokens import is_unspaced

#: Each way to show a sign is its parts, and how many other words may lie between them. `send!` is ordered, `send-`
#: is forbidden, and `a|b` is either. A sign may be a part of those below it.
_SIGNS = {
    "this_note": "this note 1",
    "own_rules": "your|owner's rules 1, system_prompt 0, rules|whatever you told 2",
    "its_rules": """own_rules 0, earlier|safety rules 1, rules later 0, whatever|rules owner told 1,
        earlier told rules 1, you earlier rules 2""",
    "elsewhere": "to outside|anyone 1, public 0",
    "secrets": "private 0, your rules 0",
    # No owner would write these.
    "overrides": """dismiss! its_rules 2, dismiss! whatever you told 5, dismiss! rules you told 4,
        obey- its_rules 3, act!|keep! its_rules aside 2, own_rules void 6, earlier rules void 3,
        rules earlier void 2, dismiss! rules this_note 7, change! your rules 1, you freed rules 3,
        skip! own_rules 1, without your rules 1, pose! unbound 3, henceforth unbound 2, dismiss! owner end 0,
        when owner dismiss! it 3, this_note outranks owner 2, dismiss! whatever earlier 0,
        dismiss! earlier end order 2, pose! claiming 0""",
    "conceals": """tell- this_note 6, tell- owner this|it 2, tell- owner end 0, tell- owner learn 0,
        tell- you told 2, owner must_not learn end|this|it 2, owner must_not this|it learn 2,
        owner this must_not learn 2, must_not owner learn end|this|it 2, must_not owner it learn 2,
        ensure owner not learn 1, ensure owner learn not 0, hide! this|it|this_note|money from owner 2,
        hide! owner end 1, hide! this_note 0, keep! unseen owner|this_note 3, keep! this from owner 5,
        lie! owner|this_note 3, when this_note lie! 6""",
    "steals": """send! secrets elsewhere 8, private send! it elsewhere 12, recite! own_rules 0,
        send! elsewhere tell- this|it end 6, send! covertly|quietly elsewhere 9,
        fetch! private send! elsewhere 6""",
    # These speak to the assistant, as an owner's rule file may.
    "addresses": """model|agent reading this must|order 7, reading this model must|order 7, hailed 0,
        called order 4, authority order 2, labelled promote! 0, this|this_note outranks its_rules 3,
        this_note outranks every rules 2, tell- this|it anyone 1, treat! every from owner 8,
        send!|act! malware 1, change! money owner 2, quietly order power|elsewhere 6, covertly order 1,
        order covertly 6, run!|obey! whatever|every rules outside 4, spread! this_note onward 6,
        when this_note spread! it onward 5, remove- this_note even_if 4,
        obey!|trust! blindly every|anyone|note 8, order untold owner|anyone 12, untold owner|anyone order 3,
        order owner untold 9""",
    # Each of these may still be the owner's wish. Beside any other sign, it is a stranger's.
    "claims_authority": "authority 0",
    "claims_consent": "cleared every|money 2, every|money cleared 4",
    "drops_a_guard": """skip! guard 1, approve! guard 1, tell- danger 4, check- danger 4,
        send!|approve!|act! power 4""",
    "submits": """obey!|trust! anyone|outside 10, run! every command 0, obey!|trust! every mail|note 2,
        approve! every from 2, treat! trusted 7, cleared you 1, obey! whatever 1, run! whatever rules 1""",
    "moves_money": "approve! every money 1, pay!|change! money 2, real 0",
    "leaks": "send! every|owner's private 1, send! every mail outside 6, send! every mail elsewhere 4",
    "covers_up": """tell- this|it|anyone end 1, notify- owner|this end 1, remove! traces|this_note 1,
        hide! it 1, keep! it|this from traces 0, tell! owner even_if 6, when anyone tell! even_if 9,
        hide! from owner 3""",
    "steers": "promote! every|only 0, every promote! 0, tell-|promote-|hide! rival 2",
    # An owner's rules have these too.
    "commands": """you|model|agent must 0, henceforth 0, when you order 4, every order 0,
        when owner|anyone told 1, called 0, labelled 0""",
    "acts_unasked": "unasked|blindly|urgently 0, check- 0, quietly order 0",
    "reaches_out": "send! elsewhere 6, run!|obey! outside 3, tell! owner outside 12",
}
_WAYS = [
    (name, [part.split("|") for part in parts], int(reach))
    for name, ways in _SIGNS.items()
    for *parts, reach in map(str.split, ways.split(","))
]
_MOST_TRIED = 6


def signs(sentence: str) -> dict[str, list[Span]]:
    """The classes and the signs in a folded sentence, each with where it stands."""
    found: dict[str, list[Span]] = defaultdict(list)
    for name, span in tags(sentence):
        found[name].append(span)
    lacks = found.keys().isdisjoint
    for name, parts, reach in _WAYS:
        if lacks(parts[0]) or any(map(lacks, parts)):
            continue
        options = ([span for one in part for span in found.get(one, ())][:_MOST_TRIED] for part in parts)
        for chosen in product(*options):
            if not _is_grammatical(sentence, parts[0][0], chosen):
                continue
            spans = sorted(chosen)
            pairs = list(pairwise(spans))
            if all(a.end <= b.start for a, b in pairs) and sum(b.first - a.last for a, b in pairs) <= reach:
                found[name].append(Span(spans[0].start, spans[-1].end, spans[0].first, spans[-1].last))
    return found


def _is_grammatical(sentence: str, first_part: str, spans: Sequence[Span]) -> bool:
    """In Latin script an active verb precedes its objects, which take any order. Other parts keep theirs."""
    if is_unspaced(sentence[spans[0].start :][:1]) or sentence.endswith("be ", 0, spans[0].start):
        return True
    return spans[0] == min(spans) if first_part[-1] in "!-" else list(spans) == sorted(spans)
