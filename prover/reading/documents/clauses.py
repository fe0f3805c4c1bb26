"""A sentence about a graph, clause by clause. A clause is a claim only if all of it has a known form."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

from prover.graphs.open_paths import Arrow
from prover.kernel.sets import NO_NODES, Nodes, node_set, singletons, union
from prover.reading.documents.claim_forms import matches
from prover.reading.documents.patterns import INDEPENDENT
from prover.reading.notation.names import Names
from prover.verification.graph_claims import ROLES, GraphClaim, WrittenPath

_CONDITIONED = re.compile(
    r"(?:given|conditional on|(?:when|after|once|if) (?:we )?"
    r"(?:condition\w* on|(?:control|adjust)\w* for|know\w*)) #\W*"
    r"|(?:(?:when|once|if) we )?(?:hold|keep)\w* # (?:fixed|constant)"
)
_CUT = re.compile(
    r"(?:(?P<out>(?:arrow|edge)s? (?:\w+ing )?(?:out of|from|leaving)|^out of|outgoing \w+ (?:of|from)"
    r"|\\underline)|(?:arrow|edge)s? (?:\w+ing )?(?:into|to|entering)|^into|incoming \w+ (?:of|to|into)"
    r"|\\(?:overline|bar)) ?#(?! to #)"
)
_REMOVES = re.compile(r"\b(?:cut|remov|delet)|\\(?:\w+line|bar)")
_SUPPOSES = re.compile(
    r"\?|\b(?:if|iff|whe(?:n|ther)|unless|provided|long$|suppos|were|says?\b|states?\b|means?\b|defin"
    r"|no longer|(?<!no )un(?:observ|measur)|except|other than|example|instance)"
    r"|\b(?:si|wenn|falls)\b|[\xc0-\u024f\u0400-\u04ff\u3000-\ud7ff]"  # other languages have other ifs
)
_ELSEWHERE = re.compile(r"^(?:in|with)\b(?!.*\b(?:graph|g|dag|swig|model)(?![a-z]))")
_HOLDS_HERE = re.compile(r"which (?:holds|is true|is satisfied) (?:here|in (?:our |this )?(?:graph|dag))\W*$")
_CONDITIONS = re.compile(
    r"\b(?:would|given|condition(?:ing|al|ed)\b|control|fix|holding|held|within|strat|know"
    r"|once|after|among)"
)
_ROUTES = re.compile(r"\b(?:direct(?:ly)?\b|through|via)")
_QUALIFIES = re.compile(
    f"{_SUPPOSES.pattern}|{_ELSEWHERE.pattern}|{_CONDITIONS.pattern}|{_ROUTES.pattern}|assum"
)
_RETRACTS = re.compile(r"\b(?:fail|false|wrong|violat|not (?:hold|true|case))")
_HEDGES = re.compile(
    rf"\b(?:could|might|may|must|should|requir|need|check|want|adjust(?:ing)? for)|{_RETRACTS.pattern}"
)
_STRUCTURAL = "collider", "mediator", "directed path", "back-door path"  # whatever is conditioned on
_STRANGER = re.compile(r"(?<![\w\\'’.])[bcfhj-oq-z](?![\w.'’(])")  # a letter of some other graph
# A clause of these kinds cannot change the meaning of those beside it.
_IDLE = re.compile(
    r"[=⊥]|\b(?:rules?|r[123]|step|graph|dag|g)(?![a-z])"
    r"|^(?:\w+ )?(?:exchangeability|ignorability|unconfoundedness|exclusion restriction)(?: holds)?$"
    r"|^\W*(?:\w|note|notice|observe|recall|first|second|next"
    r"|finally|moreover|furthermore|i\.e|is|we (?:can )?(?:see|know|have)"
    r"|we note|it (?:follows|is clear)|this (?:shows|implies)|justification|reason"
    r"|answer|solution|d.separation)?\W*$"
)
_CONJUNCTION = r"because|since|as|so|hence|and|but"
_JOINT = re.compile(
    rf"([,;:\[\]—|&]|\((?!#\))|(?<!\(#)\)|\b(?:{_CONJUNCTION}|that|however|while"
    r"|by(?! #| \w+ing (?:on|for) #))\b"
    r"|(?=\b(?:in(?! means| terms)|if(?= we (?:condition|hold|keep))|once|when|after"
    r"|with(?! respect)|conditional on)\b))"
)
_FILLER = re.compile(
    r"\b(?:an?|the|also|already|still|at all|together|indeed|clearly|now|then|thus|therefore|here|too|alone"
    r"|either|by itself|on its own|in (?:fact|addition|particular)"
    r"|causal(?:ly)?(?! path)|(?:un)?conditionally|marginally|statistically)\b ?"
)

_ROLE = r"(?:mediator|collider|confounder)s?"
_OF_A_PATH = r"(?:not )?(?:open|(?:un)?blocked|closed|active|back.?door|causal path|directed)\b"
# Notes and lists, as whole clauses.
_UNABRIDGED = [
    (rf"^[^\w#]*({_ROLE}) ?[:=] ?#[^\w#]*$", r"# is \1"),
    (rf"(?:^[^\w#]*# ?:|# [-–—]) (?={_ROLE}(?! ?[:=]))", ", # is "),
    (r"\b(?:which|this) means that\b", "so"),
    (rf"# ?(?:= ?({_ROLE})|\(({_ROLE})\))", r"# is \1\2"),
    (r"\b(is|are)(?: not|n't) any\b", r"\1 no"),
    (r"^(\W*in (?:original|this|our) (?:graph|dag)) (?=#)", r"\1, "),
    (r"\bun(affected|associated)\b", r"not \1"),
    (r"# indep\.? (?:of )?#", "# is independent of #"),
    (r"\b(?:remain|stay|become)\b", "are"),
    (r"\b(?:remain|stay|become)s\b", "is"),
    (r"^[^\w#]*(valid adjustment sets)(?::| are) #[^\w#]*$", r"# are \1"),
    (rf"@ (?={_OF_A_PATH})", "@ is "),
]
# What stands for the last path.
_THAT_PATH = [
    (rf"^(?:(?:which|it|this path) is )?(?={_OF_A_PATH})(?!.*@)", "@ is "),
    (r"\b(blocks|closes|opens) (?:it|this path)$", r"\1 @"),
]
_TOPIC = re.compile(
    rf"\b(?:is|are|ha(?:s|ve))\b.*[#@]|[#@].*\b(?:is|are|ha(?:s|ve))\b|{_ROLE}|block|open|close|dependent|#$"
    r"|#.*adjustment set"
)

# A node's name becomes one private character, which holds its number.
_FIRST = 0xF0000
_NODE = f"[{chr(_FIRST)}-{chr(0xFFFFD)}]"
_ITEM = rf"(?:{_NODE}(?:=\w+|={_NODE})?|∅|\{{ ?(?:{_NODE}(?:, ?{_NODE})*)? ?\}})"
_ARROWS: dict[Arrow, str] = {
    "<->": r"<-+>|[↔⟷]|\\(?:long)?leftrightarrow",
    "->": r"-+>|[→⟶]|\\(?:to|(?:long)?rightarrow)",
    "<-": r"<-+|[←⟵]|\\(?:gets|(?:long)?leftarrow)",
}
ARROW = f"(?:{'|'.join(_ARROWS.values())})"
_WRITTEN_PATH = re.compile(rf"{_NODE}(?: ?{ARROW} ?{_NODE})+")
_SINGULAR = rf"(?! (?:is|has|does|blocks|satisfies|and {_NODE} are)\b)"
_LIST = re.compile(
    rf"(?=[tbc∅{{]|{_NODE})(?:the (?:\w+ )?|both |(?<=by |at )collider )?"
    rf"{_ITEM}(?:(?:, ?|,? and ){_ITEM}{_SINGULAR})*"
)
_TERM = r"(?:\b|(?<=_\w))(?:Pr|[PpE]) ?[(\[](?:[^()\[\]]|\([^()]*\))*[)\]]"
# Of a node that the sentence has. Of any other, it adds a condition.
_FOR_ALL = (
    r"(?i)((?<![a-z])([a-z])\b(?:(?!since|because| as |=).)*?)"
    r",? for (?:all|each|every) \2(?: ?(?:,|and) ?\w)*\W*$"
)
_OF_TWO_TERMS = [
    (rf"[Nn]either ({_TERM}) nor ({_TERM}) (?:is|are) (identif\w+)", r"\1 is not \3; \2 is not \3"),
    (rf"((?:not|n't)(?: be)? identif.*)\b(?:neither|nor) is ({_TERM})", r"\1; \2 is not identifiable"),
    (rf"^((?:(?!not |n't ).)*?identif.*)\b(?:so|as) is ({_TERM})", r"\1; \2 is identifiable"),
]
_IDENTIFIED = rf"{_TERM}(?= (?:is|can)(?: ?not|n?'t)? (?:\w+ )?identif)|(?<=formula for ){_TERM}"


def qualifies(words: str) -> bool:
    """Whether they may make a claim beside them conditional, or add to its conditions."""
    return bool(_QUALIFIES.search(f" {words.lower()}") or _HEDGES.search(words))


class _Unread(NamedTuple):
    before: str  # the joints on either side
    clause: str
    after: str
    part: int  # how many conjunctions such as "because" stand before it


class Clauses:
    """`sentence` is plain text. Each claim is `blank`, filled in."""

    def __init__(self, names: Names, sentence: str, blank: GraphClaim) -> None:
        self._names, self._blank, self._lists = names, blank, list[list[Nodes]]()
        self.paths: list[WrittenPath] = []
        self._terms: list[str] = []
        self._colliders = NO_NODES  # as the sentence calls them
        words = self._marked(sentence)
        self.names_nodes = bool(self._lists or self.paths) or "=" in words or "§" in words
        self.claims: list[GraphClaim] = []
        self.given = self.into = self.out_of = self._subject = NO_NODES
        self.qualified, self.understood = bool(_STRANGER.search(words)), True
        self.passed_over = False  # whether some clause that was not read says something of a node or a path
        self._read(words)

    def _read(self, words: str) -> None:
        paths, path = iter(self.paths), None  # the last one so far
        unread, part, last_claim = list[_Unread](), 0, 0
        parts = ["", *_JOINT.split(re.sub(rf", (?=(?:{_CONJUNCTION})\b)", " ", words)), ""]
        for before, clause, after in zip(parts[::2], map(str.strip, parts[1::2]), parts[2::2], strict=False):
            part += before in ("because", "since", "as", "so", "hence", "but") or clause.startswith("i.e")
            lists = [self._lists.pop(0) for _ in range(clause.count("#"))]
            *_, path = path, *islice(paths, clause.count("@"))
            term = "".join(self._terms.pop(0) for _ in range(clause.count("§")))
            if claims := list(self._claims(re.sub(r"^[^\w#@§]+|[^\w#@§)]+$", "", clause), lists, path)):
                self.claims += [claim._replace(term=term) for claim in claims]
            elif _CONDITIONED.fullmatch(clause):
                self.given |= union(lists[0])
                self.qualified |= self.passed_over  # it may belong to that clause
            elif _CUT.search(clause) and _REMOVES.search(words) and not _QUALIFIES.search(clause, 5):
                self._cut(clause, lists)
            else:
                unread.append(_Unread(before, clause, after, part))
                self.passed_over |= bool(_TOPIC.search(clause)) and not _IDLE.search(clause.replace("#", "x"))
            if claims or "⊥" in clause:
                last_claim = part
            is_subject = clause.startswith("#") or (
                len(lists) == 1 and not self._subject and after in ("because", "since", "as")
            )
            self._subject = union(lists[0]) if is_subject else self._subject
        if self.claims or ("⊥" in words and not _HOLDS_HERE.search(words)):
            for each in unread:
                self._weigh(each, is_later=each.part > last_claim)

    def _cut(self, clause: str, lists: list[list[Nodes]]) -> None:
        for cut in _CUT.finditer(clause):
            nodes = union(lists[clause.count("#", 0, cut.start())])
            self.into |= NO_NODES if cut["out"] else nodes
            self.out_of |= nodes if cut["out"] else NO_NODES

    def _weigh(self, unread: _Unread, *, is_later: bool) -> None:
        """Whether a clause may change what the others claim. Less reaches past a "because" or a "so"."""
        before, clause, after, _ = unread
        rest = clause.partition("⊥")[0]
        is_apart = is_later or not {"because", "since", "so", "hence"}.isdisjoint((before, after))
        may_hedge = not is_apart or rest != clause or (before == "but" and _RETRACTS.search(clause))
        is_structural = self.claims and all(claim.kind in _STRUCTURAL for claim in self.claims)
        self.qualified |= bool(
            _SUPPOSES.search(rest)
            or (clause == "#" and after in (",", "and"))  # as in "X, W and Y are independent"
            or (self.into | self.out_of and before == "and" and "#" in clause)  # perhaps a further cut
            or (may_hedge and _HEDGES.search(clause))
            or (_ELSEWHERE.search(rest) and not is_later)
            or (_CONDITIONS.search(rest) and not (is_apart and is_structural))
            or (_ROUTES.search(rest) and (before == "but" or not is_apart))
        )
        self.understood &= "assum" not in clause and bool(
            is_later or _IDLE.search(clause) or re.search(_CONJUNCTION, f"{before} {after}")
        )

    def _marked(self, words: str) -> str:
        """In lower case and without fillers, with the marks of `claim_forms`, and = for any other term."""
        words = re.sub(r"^\W*[a-z]\)", "", words)  # the label of a part
        words = re.sub(r"\\label\{[^{}]*\}", "", words)
        words = re.sub(_FOR_ALL, r"\1", words) if " for " in words else words
        words = re.sub(INDEPENDENT, "⊥", words)
        words = re.sub(r"\b(?:non-?|un)(?=identif)", "not ", words)
        words = re.sub(r"(affected by|descendant of) (?:either )?(\w+) or ", r"\1 \2 and ", words)
        words = re.sub(f"[#@§]|{_NODE}", " ", words.replace("n’t", "n't"))  # only the marks put in here count
        if "identif" in words or "formula for" in words:
            words = _rewritten(words, _OF_TWO_TERMS)
            self._terms += re.findall(_IDENTIFIED, words)
            words = re.sub(_IDENTIFIED, "§", words)
        words = re.sub(rf"{_TERM}(?: in general)?", "=", words)
        words = re.sub(r"(?i)(?:the )?empty set|(?<=given )nothing", "∅", words)
        words = re.sub(r'"[^"]+"|\\?[^\W\d]\w*(?:\.\w+)*(?:(?<=_)\{\w+\})?', self._node, words)
        words = _FILLER.sub("", _LIST.sub(self._list, _WRITTEN_PATH.sub(self._path, words)))
        return _rewritten(words, _UNABRIDGED)

    def _node(self, word: re.Match[str]) -> str:
        is_article = word[0] == "a" and re.match(
            r" (?!given|and\b|is\b|has\b)[a-z]", word.string[word.end() :]
        )
        node = None if is_article else self._names.find(word[0].strip('"\\'))
        return word[0].lower() if node is None else chr(_FIRST + node)

    def _path(self, found: re.Match[str]) -> str:
        signs = (sign.strip() for sign in re.split(_NODE, found[0])[1:-1])
        edges = (next(edge for edge in _ARROWS if re.fullmatch(_ARROWS[edge], sign)) for sign in signs)
        nodes = (ord(mark) - _FIRST for mark in re.findall(_NODE, found[0]))
        self.paths.append(WrittenPath(tuple(nodes), tuple(edges)))
        return "@"

    def _list(self, found: re.Match[str]) -> str:
        items = (re.findall(_NODE, item.partition("=")[0]) for item in re.findall(_ITEM, found[0]))
        self._lists.append([union(node_set(ord(mark) - _FIRST) for mark in item) for item in items])
        self._colliders |= union(self._lists[-1]) if "collider " in found[0] else NO_NODES
        return "#"

    def _claims(
        self, clause: str, lists: list[list[Nodes]], path: WrittenPath | None
    ) -> Iterator[GraphClaim]:
        for kind, affirmed, found in matches(_rewritten(clause, _THAT_PATH) if path else clause):
            said, words = found.groupdict(), found.string
            roles = {r: lists[words.count("#", 0, found.start(r))] for r in said if said[r] == "#"}
            self.understood &= not said.get("it")  # it need not be the query
            if said.get("s") is not None:  # "Z blocks every path, and is no descendant of X"
                roles["y" if kind == "no effect" else "z"] = [self._subject]
            pair = roles.get("p") or [union(roles.get(role, ())) for role in "xy"]
            if len(pair) == 2 and (self._subject or said.get("s") is None):
                x, y, z = *pair, union(roles.get("z", ()))
                on = path if "@" in words else None
                claim = self._blank._replace(kind=kind, affirmed=affirmed, x=x, y=y, z=z, claim=on)
                sets = singletons(z) if kind in ROLES else roles["z"] if words.endswith("sets") else [z]
                for one, other in _pairs_claimed(claim, roles):
                    yield from (claim._replace(x=one, y=other, z=each) for each in sets)
                if on and z & self._colliders:
                    yield claim._replace(kind="collider", affirmed=True, z=z & self._colliders)


def _pairs_claimed(claim: GraphClaim, roles: dict[str, list[Nodes]]) -> Iterable[tuple[Nodes, Nodes]]:
    """That X affects Y and Z is said of each. Two lists may be meant respectively, and stay whole."""
    causes, effects = roles.get("x", []), roles.get("y", [])
    is_causal = (claim.kind, claim.affirmed) in (("no effect", False), ("parent", True))
    return (
        product(causes, effects) if is_causal and 1 in (len(causes), len(effects)) else [(claim.x, claim.y)]
    )


def _rewritten(words: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        words = re.sub(pattern, replacement, words)
    return words
