"""The account of a text's expressions: the role that each is given, and what is left to be judged."""

from collections import Counter
from collections.abc import Callable

from prover.equations.decide import decide
from prover.errors import InputError
from prover.kernel.expression import Expression, Ratio, Term, events_of, free, mentioned, probabilities
from prover.kernel.proof import Equation, Theorem
from prover.kernel.sets import Nodes, Values, nodes_in
from prover.kernel.symbols import Symbols
from prover.reading.documents import stance
from prover.reading.documents.definitions import Definitions
from prover.reading.documents.equalities import Link, Links
from prover.reading.documents.extents import Formula
from prover.reading.documents.source import Source
from prover.reading.documents.written import Finding, Note, Role, Unjudged
from prover.reading.notation.tokens import Unreadable
from prover.rewriting.subexpressions import subexpressions
from prover.syntax.printer import Plain
from prover.verification.derivation import Span, equation_of
from prover.verification.main_chain import form_of

_WITHHELD = {
    "rule": "a quoted rule, or has a condition that the graph does not meet",
    "not asserted": "denied, supposed or asked",
}


class Account:
    """`steps` are the links to be judged. `earlier` has what a step's missing side stands for."""

    def __init__(
        self,
        symbols: Symbols,
        source: Source,
        links: Links,
        definitions: Definitions,
        read: Callable[[Formula], Expression | InputError],
        read_at: Callable[[str, int], Expression | InputError],
        query: Expression | None,
    ) -> None:
        self.symbols, self.source, self.links, self.read = symbols, source, links, read
        self.page, self.tokens, self.text = links.page, links.tokens, links.page.text
        self.query, self.read_at = query, read_at
        self.of: dict[Formula, Role] = {}
        self.steps: list[Link] = []
        self.inequations: list[Link] = []
        self.earlier: dict[int, Expression | InputError] = {}  # by the step's sign
        self.supposed: Link | None = None  # the last equation that is not asserted
        self.cut_short: dict[Formula, Unreadable] = {}  # sides that may go on
        self.definitions = definitions
        self.left = Counter[Unjudged]()
        self.notes: list[Note] = []
        self.findings: list[Finding] = []

    def give(self, link: Link, role: Role, note: str) -> None:
        for side in (link.left, link.right):
            if side and self.links.sides.is_probability(side) and (role == "side" or side not in self.of):
                self.of[side] = role
        if note and role in ("rule", "numbers"):
            self.leave(self.sign(link.sign), note)
        elif note:
            self.notes.append(Note(note, self.sign(link.sign)))

    def withhold(self, link: Link, role: Role) -> None:
        if role == "unchecked":
            self.unchecked(
                link, "this equation does not hold as it stands, and its condition is not understood"
            )
            return
        has_term = any(self.links.sides.is_probability(side) for side in (link.left, link.right) if side)
        self.give(link, role, f"this equation is {_WITHHELD[role]}, so it is not checked" * has_term)
        self.supposed = link

    def step(self, link: Link, note: str = "", earlier: Expression | InputError | None = None) -> None:
        self.steps.append(link)
        self.give(link, "side", note)
        if earlier is not None:
            self.earlier[link.sign] = earlier

    def leave(self, span: Span, why: str) -> None:
        """An equation that may well be true, and so does not bear on the status."""
        self.left["equation"] += 1
        self.notes.append(Note(why, span))

    def doubt(self, span: Span, why: str) -> None:
        """What is false as it stands, but may be meant otherwise."""
        self.left["claim"] += 1
        self.notes.append(Note(why, span))

    def unchecked(self, link: Link, why: str) -> None:
        self.give(link, "unchecked", "")
        self.findings.append(Finding("unreadable", why, self.sign(link.sign)))

    def conclude(self, link: Link) -> bool:
        """Hold an answer against the query, or else against the first side that has its free values."""
        answer = self.expression(link.right)
        starts = (self.expression(step.left) for step in self.steps if step.sign < link.sign)
        for start in [self.query] if self.query else starts:
            if start and answer and start != answer and (self.query or free(start) == free(answer)):
                written = Plain(self.symbols).expression(start)
                self.step(link, f"this formula is read as the answer for {written}", start)
                return True
        return False

    def usual_meanings(self, name: str, place: int, side: Expression | None = None) -> list[Expression]:
        """Of an average effect, in means and in probabilities: those that `side` could be a formula for."""
        glossary = self.links.glossary
        if side and not self.symbols.nodes(mentioned(side)) & glossary.outcome:
            return []
        read = (self.read_at(text, place) for text in glossary.effect(name, or_naive=True) or ())
        return [
            each for each in read if not (isinstance(each, InputError) or (side and free(side) & ~free(each)))
        ]

    def around(self, first: Formula | int, last: Formula | int) -> tuple[str, str]:
        """The sentence before one formula or token, and behind another."""
        start = self.tokens[first if isinstance(first, int) else first.first].start
        end = self.tokens[last if isinstance(last, int) else last.last].end
        return stance.lead(self.text, start), stance.trail(self.text, end)

    def span(self, formula: Formula) -> Span:
        return self.source.span(formula.start, formula.end)

    def sign(self, sign: int) -> Span:
        return self.source.span(self.tokens[sign].start, self.tokens[sign].end)

    def expression(self, formula: Formula | None) -> Expression | None:
        """If it is there, and can be read."""
        read = self.read(formula) if formula else None
        return None if isinstance(read, InputError) else read

    def sides(self, left: Formula | None, right: Formula | None) -> Equation | None:
        """If both are there, and can be read."""
        if not (left and right):
            return None
        return equation_of(self.read(left), self.read(right))

    def holds(self, sides: Equation | None) -> bool:
        return sides is not None and isinstance(decide(self.symbols, *sides), Theorem)

    def is_query(self, formula: Formula) -> bool:
        """Whether each of its terms has an action."""
        read = self.expression(formula)
        return read is not None and all(not isinstance(term, Term) or term.do for term in probabilities(read))

    def is_unused(self, formula: Formula) -> bool:
        """Whether it defines a name for something in the data, and no formula has that name."""
        is_idle = self.of.get(formula) == "definition" and formula.start not in self.definitions.ever_used
        return is_idle and formula.strong and not self.is_query(formula)

    def may_become(self, old: Expression, new: Expression) -> bool:
        return self.outcomes(old) == self.outcomes(new) and not self.kept(new) & ~free(old)

    def kept(self, expression: Expression) -> Values:
        """Its free values, but for the states of a sum that is written out."""
        symbols, values = self.symbols, free(expression)
        weighted = self._drawn(values, expression)
        return values & ~symbols.of(symbols.repeated(symbols.constants(values)) & weighted, values)

    def outcomes(self, expression: Expression) -> Nodes:
        """Those that are neither summed out nor divided out."""
        values = self.kept(expression)
        below = (part.denominator for _, part in subexpressions(expression) if isinstance(part, Ratio))
        return self._drawn(values, expression) & ~self._drawn(values, *below)

    def _drawn(self, values: Values, *expressions: Expression) -> Nodes:
        """The nodes that some term has as an outcome, at one of these values."""
        terms = (term for expression in expressions for term in probabilities(expression))
        events = (event for term in terms for event in events_of(self.symbols, term)[0])
        return nodes_in(event.variable.node for event in events if event.value & values)

    def shapes(self, expression: Expression) -> frozenset[object]:
        """Its terms, whatever their values and their order."""
        return frozenset(form_of(self.symbols, term) for term in probabilities(expression))
