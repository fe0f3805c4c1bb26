"""The derivation in a text's blocks: its chains of steps, and an account of every other expression."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from prover.errors import InputError
from prover.kernel.expression import Expression, Term, free, probabilities
from prover.kernel.sets import NO_VALUES, Nodes, Values, union, unprimed
from prover.kernel.symbols import Symbols
from prover.reading.documents.account import Account
from prover.reading.documents.annotations import Margins
from prover.reading.documents.arithmetic import with_whole_numbers
from prover.reading.documents.binary import binary_nodes, with_both_states
from prover.reading.documents.blocks import Stretch, within
from prover.reading.documents.braces import check_braces
from prover.reading.documents.definitions import Definitions
from prover.reading.documents.equalities import Link, Links
from prover.reading.documents.extents import Formula
from prover.reading.documents.glossary import Glossary
from prover.reading.documents.page import Page
from prover.reading.documents.patterns import PROBABILITY
from prover.reading.documents.punctuation import punctuate
from prover.reading.documents.random_variables import check_means, means_of
from prover.reading.documents.ranges import listed_states, stated_ranges
from prover.reading.documents.rewritten import Rewritten
from prover.reading.documents.roles import Roles
from prover.reading.documents.run_ons import runs_on, starts_earlier
from prover.reading.documents.source import Source
from prover.reading.documents.unsigned import Unsigned
from prover.reading.documents.written import Note, Occurrence, WrittenChain, WrittenDerivation
from prover.reading.notation.interpret import Reader
from prover.reading.notation.justifications import JustificationReader
from prover.reading.notation.lexer import Lexer
from prover.reading.notation.names import Names
from prover.reading.notation.occurrences import first_action
from prover.reading.notation.tokens import BLANKS, Token, Unreadable, shown
from prover.rewriting.subexpressions import binders
from prover.verification.derivation import Equality, Span, WrittenSide

_CONSISTENCY = (
    r"(?P<node>[A-Z])(?<![\w\\].) ?(?:=|≡|\\equiv) ?"
    r"(?P<alias>[A-Z])(?:_(?P<below>[A-Z])|\((?P<inside>[A-Z])\)) ?[$.,\n]"
)
_CITATION = r"Assumption(?<=(?:.[Bb]y|ses|ing|rom|der) Assumption)s?[ ~]+[\\(\dA]|\(A(?<=[Bb]y \(A)\d\)"
_BySide = dict[Formula | None, Link]
Reading = tuple[str, int, int]  # how the text between two places was understood


def read_derivation(
    symbols: Symbols, source: Source, query: Expression | None, parts: Sequence[Stretch]
) -> WrittenDerivation:
    """A side that cannot be read holds its InputError, and costs no other side.

    The last of the `parts` is read, in the notation that any of them gives.
    """
    return _Reading(symbols, source, query, parts).derivation()


class _Reading:
    def __init__(
        self, symbols: Symbols, source: Source, query: Expression | None, parts: Sequence[Stretch]
    ) -> None:
        self.source = source
        self.lexer = Lexer(source.text, Names(symbols.graph), parts)
        self.aliases = list(self._aliases())
        self.page = Page(
            self.lexer, within(source.blocks, parts[-1]), JustificationReader(symbols, source.text)
        )
        punctuate(self.page, glossary := Glossary(self.lexer))
        self.links = Links(self.page, glossary)
        self.definitions = Definitions(self.page, self.links.links, self.links.glossary)
        self.account = Account(
            symbols,
            source,
            self.links,
            self.definitions,
            lambda f: self._read(f).expression,
            self._read_at,
            query,
        )
        self.spelling_notes = sorted(self.lexer.notes, key=lambda note: note[1])
        self.labels = sorted(self.lexer.braced)
        self.reader = Reader(symbols, self.lexer)
        self.reader.handwritten, self.reader.defined = True, self.definitions
        self.reader.sets = self._named_sets()
        # P_m is the law under the action that the last chain began with, or else under the text's first.
        self.reader.intervention = lambda: self.actions or unprimed(first_action(self.lexer))
        self.actions: Values = NO_VALUES
        self.sides: dict[Formula, WrittenSide] = {}
        self.readings: dict[Formula, list[Reading]] = {}

    def derivation(self) -> WrittenDerivation:
        account, roles = self.account, Roles(self.account)
        ending: _BySide = {link.right: link for link in self.links.links if link.right}
        starting: _BySide = {link.left: link for link in self.links.links if link.left}
        firsts: dict[Formula | None, Expression | None] = {}  # the first side of each formula's chain
        for written in self.links.links:
            self.reader.first = None
            link = self._resumed(written, ending, starting)
            first = firsts.get(link.left) or self._first(link.left or self.definitions.get(link.name))
            self.reader.first = first
            if link.right:
                firsts[link.right] = first or self._first(link.right)
                self._read(link.right)
            roles.take(link, ending.get(link.left), starting.get(link.right), first)
        self.reader.first = None
        roles.numbers.catch_up(len(self.source.text))
        Unsigned(account).settle()
        means = dict(means_of(account))
        sides = [side.expression for side in self.sides.values()] + [*account.earlier.values()]
        read = [side for side in sides if not isinstance(side, InputError)]
        read += [side for equation in means.values() for side in equation]
        listed = list(listed_states(self.lexer, self.links.glossary))
        account.symbols.ranges |= stated_ranges(account.symbols, dict(listed), self.links.glossary, read)
        check_means(account, means)
        withheld = [f for f, role in account.of.items() if role in ("rule", "not asserted")]
        self.margins = Margins(self.source, self.page, account.steps, withheld)
        chains = tuple(self._chains(binary_nodes(account.symbols, listed)))
        expressions = [Occurrence(role, account.span(formula)) for formula, role in account.of.items()]
        expressions += [*self._in_labels(), *check_braces(account)]
        inequations = tuple(
            Equality(self._read(left), self._read(right), self.account.sign(sign))
            for left, sign, right, _ in account.inequations
            if left and right
        )
        return WrittenDerivation(
            chains, self._notes(), tuple(expressions), inequations, tuple(account.findings), account.left
        )

    def _resumed(self, link: Link, ending: _BySide, starting: _BySide) -> Link:
        """A row such as `= B` returns to its chain, past a lemma on a term of it that B cannot equal."""
        account, lemma = self.account, ending.get(link.left)
        if not (lemma and link.right and self.page.begins_row(link.sign)) or lemma.left in ending:
            return link
        for end in (step.right for step in account.steps[:-5:-1] if step.right not in starting):
            sides = account.sides(end, lemma.left)
            if not (end and sides and sides[1] in probabilities(sides[0])):
                continue
            self.reader.first = sides[0]
            new, (outcomes, others) = account.expression(link.right), map(account.outcomes, sides)
            self.reader.first = None
            sums_its_value = new and union(binders(new)) & union(binders(sides[0])) & free(sides[1])
            if new and account.outcomes(new) == outcomes and (sums_its_value or not outcomes & others):
                del starting[link.left]
                starting[end] = ending[link.right] = link._replace(left=end)
                message = f"this row is read as going on from {account.span(end).place}"
                account.notes.append(Note(message, account.sign(link.sign)))
                return starting[end]
        return link

    def _aliases(self) -> Iterator[Note]:
        """Where Y = C_X, the C_x are Y's potential outcomes."""
        names = self.lexer.names
        for found in self.lexer.find(_CONSISTENCY):
            node, cause = names.find(found["node"]), found["below"] or found["inside"]
            if node is not None and names.find(cause) not in (None, node) and not names.knows(found["alias"]):
                names.alias(found["alias"], node)
                message = f"{found['alias']} is read as the potential outcome of {found['node']}"
                yield Note(message, self.source.span(*found.span()))

    def _first(self, formula: Formula | None) -> Expression | None:
        if not (first := self.account.expression(formula)):
            return None
        acting = (term.do for term in probabilities(first) if isinstance(term, Term) and term.do)
        self.actions = next(acting, self.actions)
        return first

    def _chains(self, binary: Nodes) -> Iterator[WrittenChain]:
        chains: list[tuple[list[Equality], Link]] = []
        ending: dict[Formula | None, int] = {}  # the chain that a formula is the last side of
        for link in self.account.steps:
            number = ending.pop(link.left, len(chains)) if link.left else len(chains)
            steps = chains[number][0] if number < len(chains) else []
            left = steps[-1].right if steps else self._side(link.left, link.sign, "left")
            right = self._side(link.right, link.sign, "right")
            ahead = sorted(self.margins.ahead.get(link.sign, ()), key=lambda annotation: annotation.span)
            steps.append(Equality(left, right, self.account.sign(link.sign), tuple(ahead)))
            chains[number : number + 1] = [(steps, link)]
            ending[link.right] = number
        for steps, link in chains:
            below = self.margins.below.get(link.right, ()) if link.right else ()
            judged = with_both_states(self.reader.symbols, binary, steps, self.account.notes)
            yield WrittenChain(tuple(judged), tuple(below))

    def _read(self, formula: Formula) -> WrittenSide:
        """Once only, since what a side means may depend on the chain that it stands in."""
        if formula not in self.sides:
            tokens, notes, definitions = self.page.tokens, self.spelling_notes, self.definitions
            start, end = formula.start, formula.end
            first, last = (bisect_left(notes, at, key=lambda note: note[1]) for at in (start, end))
            self.lexer.notes = notes[first:last]
            side = self._interpreted([tokens[index] for index in formula.indices], start, end, int)
            self.readings[formula] = self.lexer.notes
            try:
                failed = isinstance(side.expression, InputError)
                if (failed or definitions.shadows) and (whole := definitions.put_in(formula)):
                    side, self.readings[formula] = self._with_definitions(whole, start, end)
            except Unreadable as error:
                side = self._unreadable(error, side.span)
            self.sides[formula] = side
        return self.sides[formula]

    def _interpreted(
        self, tokens: list[Token], start: int, end: int, origin: Callable[[int], int]
    ) -> WrittenSide:
        """`origin` leads from the places of the tokens to those of the text."""
        span, reader = self.source.span, self.reader
        if not tokens:  # as on an empty brace
            return self._unreadable(Unreadable("there is no expression here", start), span(start, end))
        try:
            expression = reader.read(tokens, tokens[-1].end)
        except Unreadable as error:
            return self._unreadable(Unreadable(error.message, origin(error.offset)), span(start, end))
        places = ((term, span(origin(at.start), origin(at.end - 1) + 1)) for term, at in reader.places)
        return WrittenSide(expression, span(start, end), tuple(places))

    def _with_definitions(self, side: Rewritten, start: int, end: int) -> tuple[WrittenSide, list[Reading]]:
        def origin(offset: int) -> int:
            return min(start + side.origin(offset), end)

        lexer = self.reader.lexer = Lexer(side.text, self.lexer.names)
        tokens = [token for token in with_whole_numbers(side.text, lexer.read()) if token.type not in BLANKS]
        lexer.terms = self.lexer.terms
        written = self._interpreted(tokens, start, end, origin)
        self.reader.lexer = self.lexer
        used = [
            f"{shown(name)} is read as {text or f'defined at {self.source.span(at, at).place}'}"
            for name, (at, text) in self.definitions.used.items()
        ]
        if isinstance(written.expression, InputError):
            written.expression.message += "".join(f"; {each}" for each in used[:1])
        readings = [(message, origin(a), origin(b)) for message, a, b in lexer.notes]
        return written, [*((message, start, end) for message in used), *readings]

    def _read_at(self, text: str, place: int) -> Expression | InputError:
        """What is no side, but stands for something at a place in the text."""
        read = self._with_definitions(Rewritten(text), place, place + 1)[0].expression
        if isinstance(read, InputError) and (whole := self.definitions.expanded(text, place)) != text:
            return self._with_definitions(Rewritten(whole), place, place + 1)[0].expression
        return read

    def _side(self, formula: Formula | None, sign: int, which: str) -> WrittenSide:
        margins, labels = self.margins, self.labels
        if formula is None and sign in self.account.earlier:
            return WrittenSide(self.account.earlier[sign], self.account.sign(sign))
        if formula is None:
            return self._missing(sign, which)
        start, end = formula.start, formula.end
        beside = [
            margins.annotation(*label, "brace")
            for label in labels[bisect_left(labels, (start,)) : bisect_right(labels, (end,))]
        ]
        beside += sorted(margins.beside.get(formula, ()), key=lambda annotation: annotation.span)
        spills, found = (
            runs_on(self.page, formula) if which == "right" else (starts_earlier(self.page, formula), None)
        )
        side, fault = self._read(formula), spills or self.account.cut_short.get(formula)
        side = self._unreadable(fault, side.span) if fault and not side.fault else side
        if found and not side.fault:
            place = self.source.span(found[0], found[0] + 1)
            self.account.leave(place, f"this side is judged without the words {shown(found[1])}")
        return side._replace(annotations=tuple(beside), tags=tuple(margins.tags.get(formula, ())))

    def _in_labels(self) -> Iterator[Occurrence]:
        """Over a sign or in a tag an expression is a reason."""
        text, tokens = self.page.text, self.page.tokens
        for token in tokens:
            if (
                token.type in ("EQUALS", "ARROW", "TAG")
                and token.value
                and PROBABILITY.search(text, *token.value)
            ):
                yield Occurrence("reason", span := self.source.span(*token.value))
                if re.search(r"[)\]]\s*=", text[slice(*token.value)]):
                    self.account.leave(span, "an equation in a label is not checked")

    def _missing(self, sign: int, which: str) -> WrittenSide:
        token = self.page.tokens[sign]
        message = f"there is no expression to the {which} of this `=`"
        if which == "right" and (found := self.page.tokens[self.page.next(sign)]).type not in BLANKS:
            token = found
            written = shown(self.page.text[token.start : token.end])
            message = f"expected a probability after `=`, but found {written}"
        return self._unreadable(Unreadable(message, token.start), self.source.span(token.start, token.end))

    def _unreadable(self, error: Unreadable, span: Span) -> WrittenSide:
        return WrittenSide(
            self.source.error(error), span, fault=self.source.span(error.offset, error.offset + 1)
        )

    def _named_sets(self) -> dict[str, list[str]]:
        """Each `Z = {A, B}`, unless Z is given different members in different places."""
        tokens, sets = self.page.tokens, dict[str, list[str]]()
        for index, token in enumerate(tokens):
            if (
                token.type == "EQUALS"
                and tokens[index - 1].type == "NAME"
                and tokens[index + 1].type == "BRACE"
            ):
                end = index + 2
                while tokens[end].type == "NAME" or tokens[end].value == ",":
                    end += 1
                if tokens[end].type == "_END_BRACE":
                    members = sorted(
                        member.value.text for member in tokens[index + 2 : end] if member.type == "NAME"
                    )
                    name = tokens[index - 1].value.text.lower()
                    sets[name] = members if sets.get(name, members) == members else []
        return sets

    def _notes(self) -> tuple[Note, ...]:
        """Each reading is noted where it is first made, and each sign that is no step where it stands."""
        readings: dict[str, Note] = {}
        for formula, notes in self.readings.items():
            for message, start, end in notes if self.account.of.get(formula) == "side" else ():
                readings.setdefault(message, Note(message, self.source.span(start, end)))
        for found in islice(self.lexer.find(_CITATION), 1):
            self.account.notes.append(
                Note("a cited assumption is not looked up", self.source.span(*found.span()))
            )
        return *self.aliases, *readings.values(), *self.account.notes
