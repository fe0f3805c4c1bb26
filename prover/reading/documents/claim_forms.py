"""The forms of a clause that claims something of a graph.

A clause comes in lower case, with # for each list of nodes, @ for each path that is written out, and § for a
term that is called identifiable. In a form, the letter behind a # is its role: p is a pair, and s an
unsaid subject.
"""

import re
from collections.abc import Iterator
from functools import cache

from prover.verification.graph_claims import Kind

_PAIR = (
    r"(?: (?:(?:from|for effect of) #x (?:to|on) #y"
    r"|(?:between|relative to|for|w\.r\.t\.|with respect to) \(?#p\)?))?"
)
_GIVEN, _SUBJECT, _PATHS = r"(?: (?:given|by) #z)?", r"(?:#z |(?P<s>it |))", r"back.?door paths?"
_MEETS = r"(?:satisf\w+|meets?|fulfil+s?)"
_PATH = r"(?:(?:only |other )?(?:back.?door )?path )?@"
_ENDS = r"(?: from # to #| between #)?"
_NAIVE = r"(?:(?:just|simpl[ey]|na[iï]ve|observed|raw) )*difference in means"
_BETWEEN = r"(?: (?:of|between|for) #p| of effect of #x on #y)?"
_STATE = r"(?:open |(?:un)?blocked |closed )?"
_BY = r"(?:condition\w* on|(?:adjust|controll)ing for)"
_CAUSAL = r"(?:all|every) (?:causal|directed) paths? from #x to #y"
_IS_A = r"(?:#z|(?P<s>it)) (?:is|are)"
_EFFECT = r"(?:(?:(?:effect|query|quantity|distribution) )?§|(?:effect|query)(?: of #x on #y)?|(?P<it>it))"
_FROM_DATA = r"(?: (?:from|in terms of) (?:(?:observ\w+ )?(?:data|distribution)))?"
_FORMS: list[tuple[Kind, bool, str]] = [
    ("separation", True, rf"#p are (?:independent|(?:d.)?separated){_GIVEN}"),
    ("separation", False, rf"#p are (?:dependent|d.connected){_GIVEN}"),
    ("separation", True, rf"#x (?:is|are) (?:independent|(?:d.)?separated) (?:of|from) #y{_GIVEN}"),
    (
        "separation",
        True,
        rf"(?:{_BY} )?#z (?:(?:d.)?separates?|screens?(?: off)?) (?:#x(?: off)? from #y|#p)",
    ),
    ("separation", True, rf"{_BY} #z (?:makes|renders) (?:#p independent|#x independent of #y)"),
    ("separation", True, rf"(?:{_BY} )?#z blocks? (?:all|every) paths? between #p"),
    ("separation", True, r"(?:all|every) paths? between #p (?:is|are) blocked (?:by|given) #z"),
    ("separation", True, rf"there (?:is|are) no (?:open|unblocked|active) paths? between #p{_GIVEN}"),
    ("separation", False, r"#p are associated given #z"),
    ("no effect", False, r"(?:#y |(?P<s>it |))is descendant of #x"),
    ("no effect", False, r"#x (?:is (?:ancestor|cause) of|affects?|causes?|ha(?:s|ve) effect on) #y"),
    ("no effect", False, r"(?:#y |(?P<s>it |))is (?:affected|caused) by #x"),
    ("no effect", False, r"there (?:is|are) (?:causal|directed) paths? from #x to #y"),
    ("blocked", True, rf"(?:{_BY} )?{_SUBJECT}(?:block|close)s? (?:all|every|both|only) {_PATHS}{_PAIR}"),
    ("blocked", True, rf"(?:all|every|both|only) {_PATHS}{_PAIR} (?:is|are) blocked by (?:{_BY} )?#z"),
    ("blocked", True, rf"there (?:is|are) no (?:open |unblocked )?{_PATHS}{_PAIR}"),
    ("blocked", False, r"#p are confounded"),
    ("back-door", True, rf"{_SUBJECT}{_MEETS} back.?door criterion{_PAIR}"),
    ("front-door", True, rf"{_SUBJECT}{_MEETS} front.?door criterion{_PAIR}"),
    ("adjustment", True, rf"{_SUBJECT}is (?:valid|sufficient) (?:back.?door )?adjustment set{_PAIR}"),
    ("adjustment", True, rf"#z is admissible(?: set)?{_PAIR}"),
    (
        "adjustment",
        True,
        rf"(?:adjusting|controlling) for #z (?:is|would be) (?:valid|sufficient|enough|correct){_PAIR}",
    ),
    (
        "adjustment",
        True,
        r"we (?:can|could) (?:equally well|just as well|instead) (?:have )?adjust\w* for #z",
    ),
    ("adjustment", True, r"#z are valid adjustment sets"),
    ("adjustment", True, r"it (?:is enough|is sufficient|suffices) to (?:adjust|control) for #z"),
    ("identifiable", True, rf"{_EFFECT} (?:is identifi(?:able|ed)|can be identified){_FROM_DATA}"),
    ("identifiable", True, rf"there is formula for §{_FROM_DATA}"),
    (
        "adjustment",
        True,
        rf"(?:ate|ace|(?:average )?(?:treatment )?effect) (?:is|equals) {_NAIVE}",
    ),
    ("intercepts", True, rf"#z (?:intercept|block)s? {_CAUSAL}"),
    ("intercepts", True, rf"{_CAUSAL} (?:go|pass|run)(?:e?s)? through #z"),
    ("intercepts", True, r"#z (?:ful|complete)ly mediates? effect of #x on #y"),
    ("parent", True, r"#x (?:(?:is|are) (?:parent|direct cause)s? of|has direct effect on) #y"),
    ("parent", True, r"#y is child of #x"),
    ("parent", True, r"parents? of #y (?:is|are) #x"),
    ("mediator", True, rf"{_IS_A} mediators?{_BETWEEN}"),
    ("confounder", True, rf"{_IS_A} (?:confounder|common cause)s?{_BETWEEN}"),
    ("instrument", True, rf"{_IS_A} (?:valid )?instrument(?:s|al variables?)?(?: for effect of #x on #y)?"),
    ("collider", True, rf"{_IS_A} colliders?(?: on {_PATH})?"),
    ("directed path", True, rf"@ is (?:open )?(?:causal path|directed(?: path)?){_ENDS}"),
    ("back-door path", True, rf"@ is {_STATE}back.?door(?: path)?{_ENDS}|{_PATHS}{_ENDS} is @"),
    ("only back-door path", True, rf"@ is only {_PATHS}{_ENDS}|only {_PATHS}{_ENDS} is @"),
    ("open", True, rf"{_PATH} is (?:open|unblocked|active)(?: [\w-]+ path{_ENDS})?(?: given #z)?"),
    ("open", True, rf"{_BY} #z (?:opens?|unblocks?) {_PATH}"),
    ("open", False, rf"{_PATH} is (?:blocked|closed)(?: [\w-]+ path{_ENDS})?(?: given #z)?"),
    ("open", False, rf"{_PATH} is (?:blocked|closed) by {_BY} #z"),
    ("open", False, rf"{_BY} #z (?:blocks?|closes?) {_PATH}"),
    ("blocked by", False, rf"{_PATH} is (?:blocked|closed) (?:by|at) #z"),
    ("blocked by", False, rf"#z blocks? {_PATH}"),
]
_NOT = re.compile(r"\b(?:does|do)(?: not|n't) | not\b|(?<=can)(?:not|'t)|(?<!ca)n't| no\b| never")


def matches(clause: str) -> Iterator[tuple[Kind, bool, re.Match[str]]]:
    """Each claim's kind, and whether it is affirmed. A denial of two claims at once says neither."""
    readings = (clause, _NOT.sub("", clause, count=1)) if " " in clause else ()
    for denied, words in enumerate(dict.fromkeys(readings)):
        found = [(kind, yes != denied, m) for kind, yes, form in _compiled() if (m := form.fullmatch(words))]
        if found:
            yield from () if denied and found[1:] else found
            return


@cache
def _compiled() -> list[tuple[Kind, bool, re.Pattern[str]]]:
    return [(kind, yes, re.compile(re.sub("#([xyzp])", r"(?P<\1>#)", form))) for kind, yes, form in _FORMS]
