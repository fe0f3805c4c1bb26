"""What a writer's reason names: rules, other kinds of step, and independence statements."""

import re
from collections.abc import Iterator

from prover.kernel.symbols import Symbols
from prover.kernel.worlds import CounterfactualIndependence
from prover.reading.notation.independences import plain, read_independences
from prover.reading.notation.names import Names
from prover.verification.reasons_given import Justification, Statement

_NUMBERS = {
    word: f"rule{number}"
    for number, words in enumerate(
        (
            "1 i one first 1st première primera erste 一",
            "2 ii two second 2nd deuxième seconde segunda zweite 二",
            "3 iii three third 3rd troisième tercera dritte 三",
        ),
        1,
    )
    for word in words.split()
}
_NUMERALS = (
    r"[123](?![\d.]\d|\d|[a-z]| ?(?:times|×|x\b))",
    r"(?:iii|ii|(?-i:I))\b",
    r"(?:one|two|three)\b(?! times)",
    "[一二三]",
)
_ORDINAL = r"(?:first|second|third|1st|2nd|3rd|première|deuxième|seconde|troisième|zweite|dritte|erste)"
_AND = r"\)? *(?:[,+&/、和与]|,? *(?:and then|and|or|then|et|und|y)\b) *(?:the )?"
_RANGE = r"1 ?(?:--?|–|to|through) ?3\b"
# A list keeps to one kind of numeral: "by rule 2, one gets" names one rule.
_LIST = "|".join([_RANGE, "[12](?:--?|–)[23]\\b", *(f"{each}(?:{_AND}{each})*" for each in _NUMERALS)])
_RULE = r"(?:rules?|r[èe]gles?|regeln?|reg[lr]as?|regol[ae]|правил\w+)"
_NUMBERED = re.compile(
    rf"(?:\b{_RULE}|规则|規則|法则|ルール|규칙)[ _-]*(?:no\.? *|n° *|# *)?\(?({_LIST})"
    rf"|\b({_ORDINAL}(?:{_AND}{_ORDINAL}){{0,2}}) (?:do.calculus |inference )?{_RULE}\b(?! of prob)"
    r"|第([一二三123])[条個个]?(?:规则|規則)",
    re.IGNORECASE,
)
# What looks like a rule's number, but is another rule's label, the pronoun, or a rule that is not used.
_NOT_CITED = re.compile(
    r"\b(?:chain|product|sum|multiplication|probability|bayes(?:'s?)?)[ -]rules?"
    r"|\b(?:this|same|which) rule (?:one|I)\b"
    rf"|\b(?:not|instead of|rather than) (?:by )?{_RULE} ?(?:{_LIST})"
    rf"|\b{_RULE} ?(?:{_LIST}) (?:does not|doesn't|do not) apply",
    re.IGNORECASE,
)
_INDICES = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "last": -1}
_FACTOR = re.compile(
    rf"(?i)\b({'|'.join(_INDICES)})(?= (?:factor|term)\b|(?: one)?\W*$| (?:by|uses|is) rule)"
)
_SHORT = re.compile(r"(?<![A-Za-z\d(])\(*(R_?\{?([123])\}?(?:[+,/&][123])*)(?![A-Za-z\d^])")
_RISKS = re.compile(r"R(?:(?<!\wR)_?0|(?:(?<=et R)|(?<=et \$R))_?\d) ?=")  # in such a text R1 is no rule
_CHANGE = r"(?:insert|delet|remov|add|ignor)\w*(?: ?(?:/|or|and) ?\w+)?(?: of)?(?: an?| the)?"
_TITLES = {
    "rule1": re.compile(rf"{_CHANGE} observations?\b|observation (?:insertion|deletion)"),
    "rule2": re.compile(
        r"(?:action|intervention)s?\W{1,3}observations? exchange|observation\W{1,3}action exchange"
        r"|exchang\w+ (?:of )?(?:actions?|interventions?) (?:and|with|for) observations?"
    ),
    "rule3": re.compile(
        rf"{_CHANGE} (?:action|intervention)s\b|deletion of (?:an )?action|action (?:insertion|deletion)"
    ),
}
_AXIOMS = {
    "consistency": re.compile(r"consistency|\bsutva\b|switching equation|composition axiom|一致性"),
    "exclusion": re.compile(r"\bexclusion\b|excludability"),
    "independence": re.compile(
        r"exchangeab|ignorab|unconfounded|randomi[sz]ation|random assignment|\bcia\b"
        r"|conditional independence assumption|selection on observables|no unmeasured confound"
    ),
}
# Only the first two can be wrong for a step. The others say too little, or cover whole arguments.
_KINDS = {
    "probability": r"total prob|probabilités? totales?|marginali[sz]|sum(?:ming|med)? (?:out|over)\b|sum rule"
    r"|chain(?: |-)rule|product rule|multiplication rule|axiom|(?:laws?|rules?) of prob|^\W*probability\W*$"
    r"|probability (?:theory|calculus|rules?|laws?)|cond\w*\.? prob|def\w*\.? of cond|bayes|\blo?tp\b"
    r"|^\W*condition(?:ing)?(?: on|\W*$)|\bcondition(?:ing)? on .* (?:gives|yields)|(?:we|by|first) condition"
    r"|conditionne|(?:iterated|total) expectation|tower|\blie\b(?! [a-z])"
    r"|全概率|链式法则|贝叶斯|条件概率|边缘化",
    "algebra": r"algebra|linearity|^\W*(?:by )?(?:positivity|overlap)\W*$"
    r"|multiply\w* (?:by|and divid)|cancel|rearrang|re-?order"
    r"|distribut(?:e|ing|iv)|renam|relabel"
    r"|(?:mov|pull|push|tak)\w+ .{0,30}\bsum|swap\w* .{0,20}\bsum",
    "expansion": r"expan[ds]|factori[sz]|factor the|introduc|auxiliary|decompos"
    r"|writ\w+ out|condition(?:ing)? on",
    "summary": r"simplif|combin|finally|合成|化简",
    "lemma": r"lemm[ae]|theorem(?! of total)(?<!bayes' theorem)(?<!bayes theorem)|substitut|insert\w* \(|plug"
    r"|\\(?:eq)?ref|\b(?:by|from|using|eq\w*\.?) *\(\w{1,4}\)|\b(?:by|from|using) (?:step|eq)|above|代入",
    "criterion": r"(?:back|front)\W?doors?|adjust|block|g-formula|do.calculus|后门|前门",
    "back-door": r"back\W?door (?:crit|adjust|formula|set|theorem)",
    "front-door": r"front\W?door (?:crit|adjust|formula|set|theorem)",
    "model": r"definition of (?:an? |the )?(?:interv|do)|mutilat|manipulat"
    r"|modified|truncated|modularity|autonom"
    r"|independen|indépendan|d.separat|markov|affect|effect|descendant|ancestor|confound|invarian|observable"
    r"|graph|\bdag\b|path|arrow|edge|caus|parent|collider|network|ignorab|exchangeab|独立",
    "action": r"(?:drop|remov|delet|nuk|add|insert|exchang|swap|replac|convert|turn|treat|ignor)\w* "
    r".{0,20}(?:\bdo\b|action|intervention|observ)",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}


class JustificationReader:
    def __init__(self, symbols: Symbols, text: str = "") -> None:
        self._has_risks = bool(_RISKS.search(text))
        self._symbols, self._names = symbols, Names(symbols.graph)
        self._known: dict[str, Justification] = {}

    def read(self, written: str) -> Justification:
        if written not in self._known:
            self._known[written] = self._read(plain(written))
        return self._known[written]

    def _read(self, text: str) -> Justification:
        claims, rest = read_independences(self._symbols, self._names, text)
        rest = rest.replace("’", "'")
        words = rest.lower()
        rules = self._numbered(rest) or {rule for rule, title in _TITLES.items() if title.search(words)}
        across_worlds = tuple(claim for claim in claims if isinstance(claim, CounterfactualIndependence))
        if not rules:
            rules = {axiom for axiom, title in _AXIOMS.items() if title.search(words)}
            rules |= {"independence"} if across_worlds and "independen" in words else set()
        return Justification(
            text,
            frozenset(rules),
            frozenset(kind for kind, pattern in _PATTERNS.items() if pattern.search(words)),
            tuple(claim for claim in claims if isinstance(claim, Statement)),
            claims.count(None),
            across_worlds,
            tuple(self._by_factor(rest)) if rules else (),
        )

    def _by_factor(self, text: str) -> Iterator[tuple[int, str]]:
        """As in "rule 2 for the first factor and rule 3 for the second"."""
        for clause in (
            re.split(r"[,;]|\band\b|\bwhile\b", text) if re.search("factor|term|for the first", text) else ()
        ):
            if len(factors := _FACTOR.findall(clause)) == len(rules := self._numbered(clause)) == 1:
                yield _INDICES[factors[0].lower()], min(rules)

    def _numbered(self, text: str) -> set[str]:
        cited = _NUMBERED.findall(_NOT_CITED.sub("_", text))
        lists = [re.sub(_RANGE, "1 2 3", "".join(groups).lower()) for groups in cited]
        for match in () if self._has_risks else _SHORT.finditer(text):
            # In a graph with a node R2, only `R2:` and an `R2` that stands alone name the rule.
            is_node = self._names.find(f"R{match[2]}") is not None
            if not is_node or text[match.end() :].startswith(":") or text.strip("()[] .") == match[1]:
                lists.append(" ".join(re.findall(r"\d", match[1])))
        words = re.findall(r"[一二三]|\d(?:st|nd|rd)?|[a-zè]+", " ".join(lists))
        return {_NUMBERS[word] for word in words if word in _NUMBERS}
