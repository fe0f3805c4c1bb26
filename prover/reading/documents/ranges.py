"""The states that a text gives its variables, which a sum that it writes out must then cover."""

import re
from collections.abc import Iterator, Mapping, Sequence

from prover.kernel.expression import Expression, events_of, free, probabilities
from prover.kernel.sets import NO_VALUES, Nodes, Values, elements, node_set, singletons, union
from prover.kernel.symbols import Symbols
from prover.reading.documents.glossary import Glossary
from prover.reading.notation.lexer import Lexer
from prover.rewriting.states import MOST_STATES
from prover.rewriting.subexpressions import used_as_numbers

_RANGE = (
    r"(?=[∈\\tia])(?:(?:(?:∈|\\in\b)\s*(?:\\left)?\\?\{"
    r"|takes (?:on )?(?:the )?(?:\w+ )?values(?::| in)? [$\\{]*)\s*"
    r"(?P<states>\d(?:\$?(?:,|,? and|,? or)\s*\$?\d)+)(?!\d|\.\d|\$?,\s*(?:\\[lc]?dots|\.|…))"
    r"|(?:is|are) (?:all |both |an? )?(?:binary|dichotomous|0[-/]1 variable))"
)
_SUBJECT = re.compile(r"(?<![\w\\{])((?:\w+(?:\$?(?:,|,? and) ?\$?)){0,8}\w+?)(?:_i)?[$ ]*(?:\([\w ]+\) )?$")
_BINARY = "0", "1"


def stated_ranges(
    symbols: Symbols, listed: Mapping[Nodes, set[str]], glossary: Glossary, sides: Sequence[Expression]
) -> Values:
    """Those that it lists, or else the numbers that it names. A treatment used as a number is 0 or 1."""
    numbers, named = symbols.nodes(used_as_numbers(*sides)), symbols.constants(union(map(free, sides)))
    events = (e for side in sides for term in probabilities(side) for e in events_of(symbols, term)[0])
    treatments = numbers and numbers & (glossary.treatment | union(e.variable.held(symbols) for e in events))
    ranges = NO_VALUES
    for node in singletons(symbols.nodes(named)):
        labels = {str(symbols.describe(state)[2]) for state in elements(symbols.of(node, named))}
        if set(filter(str.isdigit, labels)) == {*_BINARY}:  # a t_0 is then one of the two
            labels = {*_BINARY}
        states = listed.get(node, set())
        if len(states) != len(labels):  # as many may be other names for them
            states = states | labels
        if node & treatments and node not in listed and labels <= {*_BINARY}:
            states = {*_BINARY}
        elif node not in listed and len(labels) < 3:
            continue
        if labels <= states <= {*map(str, range(MOST_STATES))}:
            ranges |= union(symbols.all_at(node, state) for state in sorted(states))
    return ranges


def listed_states(lexer: Lexer, glossary: Glossary) -> Iterator[tuple[Nodes, set[str]]]:
    for found in lexer.find(_RANGE):
        subject = _SUBJECT.search(lexer.text, max(0, found.start() - 60), found.start())
        states = set(re.findall(r"\d", found["states"]) if found["states"] else _BINARY)
        for name in re.findall(r"\w+", subject[1]) if subject else ():
            # A small letter ranges over some states only, as in "for t ∈ {0, 1}".
            if name in lexer.names.index:
                yield node_set(lexer.names.index[name]), states
            elif name == "treatment" and glossary.treatment:
                yield glossary.treatment, states
