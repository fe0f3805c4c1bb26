"""Symbols that a text gives no formula for, but calls by a term that has one meaning in the field."""

import re
from collections.abc import Iterator
from functools import cached_property

from prover.kernel.sets import NO_NODES, Nodes, gather, highest, is_single, node_set
from prover.reading.documents import stance
from prover.reading.documents.quantity_names import name_of
from prover.reading.notation.lexer import Lexer
from prover.reading.notation.occurrences import Usage
from prover.syntax.graph_text import spelled

_IS = r"[$\\)* ]+(?:is|denotes?|be|as|,) (?:the |an? )?(?:true )?"
_THEN = r"[,*} ]+(?:\$|\\\()?"
_SCORE = r"(?P<name>(?:\\pi|\b[a-z])\((?P<given>\w(?:, ?\w)*)(?:_i)?\))"
_GREEK = r"(?P<name>\\(?:delta|tau|Delta|theta|psi)\b|[δτΔθψ]\b)"
_SCRIPTED = r"(?P<name>\\(?:tau|[Dd]elta)(?<!hat.tau)_\{(?:#|\\[a-z]+\{#\})\})"
_OF_A_UNIT = r"(?P<name>\\(?:delta|tau|Delta))_\{?[i1]"
_INDIVIDUAL = r"(?:[Ii]ndividual|[Uu]nit)(?:[- ]level)? (?:treatment |causal )?effects?"
_AVERAGE = r"[Aa](?<!onditional a)(?<!ocal a)verage ?(?:treatment|causal) ?effect"
_CONTRAST = "{y}_{{{t}=1}} - {y}_{{{t}=0}}"
_AMONG = "{E}[{y}_{{{t}=1}}{value} | {t}=#] - {E}[{y}_{{{t}=0}}{value} | {t}=#]"
# By their abbreviations and their names.
_EFFECTS = [
    ("ATE|ACE", _AVERAGE, "{E}[{y}{value} | do({t}=1)] - {E}[{y}{value} | do({t}=0)]"),
    ("ATT|ATET", rf"{_AVERAGE} ?on ?the ?treated", _AMONG.replace("#", "1")),
    ("ATU|ATC", rf"{_AVERAGE} ?on ?the ?untreated", _AMONG.replace("#", "0")),
]
_NAIVE = (
    "SDO",
    r"(?:[Nn]a[iï]ve|[Cc]rude|[Uu]nadjusted)(?:difference|comparison|contrast)",
    "{E}[{y}{value} | {t}=1] - {E}[{y}{value} | {t}=0]",
)
_SCALES = [{"E": "E", "value": ""}, {"E": "P", "value": "=1"}, {"E": "P", "value": ""}]
_SHARE = (
    rf"(?P<name>\\pi){_IS}(?:share|proportion|fraction)(?: of(?: the)?(?: \w+)?)?"
    r"(?: (?:that|who) (?:is|are)| in the)? (?:treated|treatment group)(?: units)?[.,;]"
)
# Each is sought only in a text that has the word in front of it.
_MEANINGS = [
    ("ropensity", rf"[Pp]ropensity(?: score)?{_THEN}{_SCORE}", "P({t}=1 | {given})"),
    ("ropensity", rf"{_SCORE}{_IS}\W*propensity", "P({t}=1 | {given})"),
    ("effect", rf"{_INDIVIDUAL}{_THEN}{_OF_A_UNIT}", _CONTRAST),
    ("effect", rf"{_OF_A_UNIT}\}}?{_IS}\W*{_INDIVIDUAL}", _CONTRAST),
    ("treat", _SHARE, "P({t}=1)"),
]
_OTHERWISE = r"(?i)\b(?:controls?|untreated|not|minus|ratio|negative)\b"


class Glossary:
    def __init__(self, lexer: Lexer) -> None:
        self._lexer, self._names, self._usage = lexer, lexer.names, Usage(lexer)
        self.effects: dict[str, tuple[str, int]] = {}  # by name: the formula, and where it is first named
        for short, long, formula in _EFFECTS:
            present = list(filter(lexer.has, short.split("|")))
            named = [form.replace("#", each) for form in (r"\b(?P<name>#)\b", _SCRIPTED) for each in present]
            if lexer.has("verage "):
                named += [rf"{_GREEK}{_IS}{long}(?=[.,;]| and )", rf"{long}{_THEN}{_GREEK}(?!\(|[_^])"]
                named += [
                    rf"(?P<name>{long})(?= (?:is\b|equals|=))",
                    rf"= (?:the )?(?P<name>{long})(?! ?\w)",
                ] * (long == _AVERAGE)
            for found in filter(None, (next(lexer.find(pattern), None) for pattern in named)):
                if not self._names.knows(found["name"].lstrip("\\")):
                    self.effects[name_of(found["name"])] = formula, found.start()

    @cached_property
    def outcome(self) -> Nodes:
        """The marked one, or Y, or else the only node that causes nothing."""
        graph, y = self._names.graph, self._names.find("y")
        last = graph.observed & ~gather(graph.parents, graph.observed) if y is None else node_set(y)
        found: Nodes = getattr(graph, "outcomes", NO_NODES) or last
        return found if is_single(found) else NO_NODES

    @cached_property
    def treatment(self) -> Nodes:
        graph, y = self._names.graph, self.outcome
        hints = getattr(graph, "exposures", NO_NODES), *self._usage.treatments
        return next((own for hint in hints if is_single(own := hint & graph.ancestors(y) & ~y)), NO_NODES)

    @cached_property
    def meanings(self) -> list[tuple[str, str, int]]:
        """Each name, its formula and its place. There are none unless the treatment and outcome are plain."""
        lexer, found = self._lexer, list[tuple[str, str, int]]()
        for word, pattern, formula in _MEANINGS:
            said = next(lexer.find(pattern), None) if lexer.has(word) else None
            if said and not re.search(_OTHERWISE, stance.trail(lexer.text, said.end() - 1).partition("=")[0]):
                found += [(said["name"], f, said.start()) for f in self._filled(formula, **said.groupdict())]
        for name, (formula, place) in self.effects.items():
            found += [(name, each, place) for each in self._filled(formula, **_SCALES[0])]
        return found

    def effect(self, name: str, *, or_naive: bool) -> list[str] | None:
        """Its formulas, in means and in probabilities. None if `name` is not that of an average effect."""
        formula, known = self.effects.get(name, ("", 0))[0], _EFFECTS + [_NAIVE] * or_naive
        within = re.fullmatch(r"C?(AT[A-Z]+)\((\w+?)(?:_i)?\)", name)  # CATE(x), ATT(x)
        name, ending = (within[1], f", {within[2]}]") if within else (name, "]")
        for short, long, own in known if len(name) > 2 and not self._names.knows(name) else ():
            if re.fullmatch(rf"(?:true|[Oo]ur|causal|overall|(?:\\[a-z]+|\w)[_^])?(?:{short}|{long})", name):
                formula = own.replace("]", ending)
        return [each for scale in _SCALES for each in self._filled(formula, **scale)] if formula else None

    def _filled(self, formula: str, **parts: str) -> Iterator[str]:
        if self.treatment:
            t, y = (spelled(self._names.graph.names[highest(n)]) for n in (self.treatment, self.outcome))
            yield formula.format(t=t, y=y, **parts)
