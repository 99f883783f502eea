"""Putting a sentence in its commonest words, so that two wordings of one statement can be compared word by word."""

import re
from functools import lru_cache

#: The usual wording, and then others that can take its place where the rest of two sentences is the same.
_ALIKE = """
    is, gets, falls, happens, takes place, is held, will be held, is located, is situated, sits, serves as
    are, take place, are held, are located, sit
    costs, is priced at, sells for
    starts, kicks off, commences
    ends, finishes, expires, runs out, runs until
    leaves, departs, sets off
    closes, shuts
    closed, shut
    is sent, goes out
    are sent, go out
    are sent from, come from
    go to, are sent to
    go in, belong in
    kept, retained, stored
    keeps, stores, retains
    deleted, removed, purged
    split, divided
    bought, purchased
    chosen, picked, selected
    called, named
    lives in, is based in, resides in, is headquartered in, has its headquarters in
    licensed under, released under
    pays, spends
    has, employs
    works for, is employed by
    managed by, led by, headed by, owned by, run by, chaired by
    needs, requires
    need, require
    must, has to, have to
    depends, relies
    depend, rely
    likes, enjoys, loves, is fond of
    dislikes, hates, can't stand, cannot stand
    wants, would like, wishes
    can't, is unable to, are unable to
    handles, takes care of, looks after, is responsible for, is in charge of
    afraid, scared, frightened
    timeout is, times out after, time out after
    disabled, turned off, switched off, deactivated
    enabled, turned on, switched on, activated
    every, each, once every
    every other, every second
    until, till
    near, close to, next to, beside
    under, beneath, underneath
    usually, normally, typically
    rarely, seldom
    short, brief, concise
    big, large
    quick, fast, rapid
    yearly, annual, annually
    main, chief, principal
    only, sole
    children, kids
    mother, mom, mum
    father, dad
    holiday, vacation
    supplier, vendor
    employees, staff
    answers, replies, responses
    surname, last name, family name
    repo, repository
    config, configuration
    env, environment
    prod, production
    docs, documentation
    app, application
    timezone, time zone
    frontend, front end, front-end
    backend, back end, back-end
    email, e-mail
    favourite, favorite
    colour, color
    grey, gray
    centre, center
    licence, license
    founded, established
    biggest, largest
    customer, client
    customers, clients
    admins, administrators
    mostly, mainly
    plans, intends
    complete, finished, completed
    paused, on hold
    about, roughly, approximately
    prefers, favours, favors
    attends, goes to school at
    dislikes, doesn't like, does not like
    can, are allowed to, is allowed to
    gift, present
    grandfather, grandad, grandpa
    grandmother, grandma, granny
    beträgt, liegt bei
    wohnt, lebt
    beginnt, startet
"""
_USUAL = {
    other: usual
    for usual, *others in (line.strip().split(", ") for line in _ALIKE.splitlines())
    for other in others
}
#: Most sentences have none of these, and are not searched.
_CUES = frozenset(max(other.split(), key=len) for other in _USUAL) | frozenset(
    "name home allergy directly entirely exactly been one once twice".split()  # noqa: SIM905
)
_UNUSUAL = re.compile(rf"(?<![\w/.-])(?:{'|'.join(sorted(_USUAL, key=len, reverse=True))})(?![\w/-]|\.\w)")
#: Turns of phrase, each with the plainer one that it becomes.
_TURNS = (
    (re.compile(r"['’]s name is\b"), " is called"),
    (re.compile(r"['’]s home (?:address )?is (?=in |at |\d)(?:in |at )?"), " lives in "),
    (re.compile(r"\bhas an? (\w+) allergy\b"), r"is allergic to \1"),
    (re.compile(r"\b(?:directly|entirely|exactly) "), ""),
    (re.compile(r"\bha(?:s|ve) (not )?been (?=signed|paid|approved|renewed|cancelled|confirmed)"), r"is \1"),
    (re.compile(r"\b(?:(?<=has )|(?<=have )|(?<=needs )|(?<=need ))one(?= (?!of\b)[a-z])"), "1"),
    (re.compile(r"\bonce(?= (?:a|per) )"), "1 time"),
    (re.compile(r"\btwice(?= (?:a|per) )"), "2 times"),
)


@lru_cache(maxsize=1)
def between_spaces(sentence: str) -> frozenset[str]:
    """In lower case. Each step in reading a sentence first asks this whether it has anything to do."""
    return frozenset(sentence.lower().split())


def in_usual_words(sentence: str) -> str:
    """Capitalised words stay, since they may be names."""
    if _CUES.isdisjoint(between_spaces(sentence)):
        return sentence
    for turn, plainer in _TURNS:
        sentence = turn.sub(plainer, sentence)
    return _UNUSUAL.sub(lambda match: _USUAL[match[0]], sentence)
