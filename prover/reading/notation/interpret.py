"""A syntax tree to an Expression."""

from collections.abc import Container, Sequence
from fractions import Fraction

from prover.kernel.expression import (
    ONE,
    Addition,
    Expression,
    Number,
    Ratio,
    Sum,
    Value,
    free,
    indicator,
    product,
    rename,
)
from prover.kernel.sets import NO_VALUES, Values, has, highest, is_single, node_set, singletons, union
from prover.kernel.symbols import is_numeric
from prover.limits import MAX_DIGITS, MAX_NESTING
from prover.reading.notation.expectations import Expectations
from prover.reading.notation.grouping import TOO_DEEP
from prover.reading.notation.occurrences import mentions
from prover.reading.notation.parse_tree import accented, branch, parse, term, unbracketed
from prover.reading.notation.spellings import SOME_STATES, unknown
from prover.reading.notation.tokens import Name, Script, Token, Unreadable, shown
from prover.rewriting.subexpressions import subexpressions

_LIMITS = "SUB", "SUP", "OF"
_NO_INDEX = "this sum does not say what it is over"


class Reader(Expectations):
    """Reads the expressions of one text."""

    handwritten = False
    defined: Container[str] = ()  # the names of quantities

    def read(self, tokens: Sequence[Token], end: int) -> Expression:
        """One side. `end` is where to point if something is missing."""
        self.enter(tree := parse(tokens, self.lexer.text, end))
        self.places, self.frame, self.subscripted = [], None, False
        self._some_states: dict[int, Values] = {}  # by the place of a sum's variable
        self._unindexed: list[tuple[Token, Values]] = []
        expression = self.expression(tree, 0)
        if self._unindexed and (self._unindexed[1:] or self._unindexed[0][1] & free(expression)):
            raise Unreadable(_NO_INDEX, self._unindexed[-1][0].start)
        if self.spelling and not self.is_source:
            self.symbols.spelling = self.symbols.spelling or self.spelling
        return expression

    def expression(self, tree: Token, depth: int) -> Expression:
        rule, parts = tree.type, tree.parts
        if rule in ("term", "NAME", "NUMBER"):
            return self.term(tree) if rule == "term" else self._number(tree)
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP, tree.start)
        if rule == "product":
            return self._product(parts, depth)
        depth += 1
        if rule == "group" and len(parts) == 2:
            return self.expression(parts[1], depth)
        if rule in ("group", "fraction"):  # {a \over b}, \frac{a}{b}
            above, below = (self.expression(p, depth - (p.type == "group")) for p in (parts[1], parts[-1]))
            return _ratio(above, below, tree)
        if rule == "inverse":
            return _ratio(ONE, self.expression(parts[0], depth), parts[1])
        if rule in ("total", "mean"):
            return self._total(tree, depth) if rule == "total" else self.mean(tree, depth)
        if rule == "indicator":
            return product(self._indicator(item) for item in unbracketed(parts))
        signed = parts if len(parts) % 2 == 0 else [Token("SIGN", 0, 0, 1), *parts]
        for sign, part in zip(signed[::2], signed[1::2], strict=True):
            if sign.value < 0:
                self._check_brace(part)
        summands = tuple(self.expression(part, depth) for part in signed[1::2])
        return Addition(summands, tuple(sign.value for sign in signed[::2]))

    def _check_brace(self, item: Token, *, touches: bool = False) -> None:
        r"""TeX sets no brackets round the sums in A - \underbrace{B + C}, A - {B + C} and A {- B}."""
        opener, inside, *_ = item.parts if item.type == "group" else (item, item)
        if opener.type == "BRACE" and inside.type == "addition":
            is_signed = touches and inside.parts[0].type == "SIGN" and self.lexer.text[opener.start] == "{"
            if is_signed or opener.value == "unseen":
                raise self.fault(item, "could be one quantity or run on into what is beside it; add brackets")

    def _number(self, token: Token) -> Expression:
        if token.type == "NUMBER":
            if len(token.value) > MAX_DIGITS:
                raise Unreadable(f"a number has more than {MAX_DIGITS} digits", token.start)
            return Number(Fraction(token.value))
        if drawn := self._drawn(token):
            label = self.symbols.describe(highest(drawn))[2]
            if label is not None and not is_numeric(label):
                raise Unreadable(f"the state {shown(label)} is not a number", token.start)
            return rename(self.symbols, Value(drawn), {drawn: drawn})  # a state becomes its number
        name: Name = token.value
        if name.key not in self.dummies and any(script.type == "SUP" for script in name.scripts):
            raise Unreadable(unknown("^"), token.start)
        value, *others = self.values((self.bound and self.proxy(token)) or token)
        if others or name.mark in ("hat", "not") or self.symbols.constants(value):
            raise self.fault(token, "is neither a probability nor a variable used as a number")
        if self.subscripted and not value & self.bound and self.is_capital(token):
            raise self.fault(token, "is random, but is not in the subscript of this average")
        if name.text in self.defined and not value & self.bound:
            raise self.fault(token, f"could be a value of {self.name_of(value)} or the quantity of that name")
        # A letter that appears from nowhere is more likely a stray remark than a factor.
        if self.handwritten and self.first and not value & self.bound and not _has_factor(self.first, value):
            raise self.fault(token, "stands alone, and no sum gives it a value")
        return Value(value)

    def _drawn(self, token: Token) -> Values:
        """The value of a random variable, inside an expectation."""
        if not self.frame:
            return NO_VALUES
        variable, token = self.variable(token, random=True)
        if proxy := self.proxy(token):
            self.frame.proxies.append(proxy)
        drawn = self.random(proxy or token, variable, factor=True)
        applied = self.lexer.text[token.end - 1] in ")]"
        if applied and variable and len(variable.nested) == 1 and not variable.do:
            (inner,) = variable.nested
            if not has(self.symbols.graph.ancestors(node_set(variable.node)), inner.node):
                raise self.fault(token, "could be a product or a counterfactual; write `*`, or a subscript")
        if variable and not drawn:
            raise self.fault(token, "has both a value and a subscript")
        return drawn

    def _indicator(self, item: Token) -> Expression:
        if item.type != "setting":
            raise self.fault(item, "compares nothing; an indicator is such as I(A=a)")
        left, right = item.parts
        one, *others = [drawn] if (drawn := self._drawn(left)) else self.values(left)
        if not drawn and self.is_capital(left) and not one & self.bound:
            raise self.fault(left, "is random, so this indicator belongs inside an expectation")
        other = self._drawn(right) if right.type == "NAME" and right.value.text[:1].isupper() else NO_VALUES
        setting = branch("setting", [left.named(Name(self.name_of(one))), right])
        other = other or self.values(setting, counterfactual=True)[0]
        if others or self.symbols.nodes(one) != self.symbols.nodes(other):
            raise self.fault(item, "does not compare two values of one node")
        if one == other and self.symbols.variables(one) and left.value.key != right.value.key:
            raise self.fault(item, "could compare a value with itself; give the other a prime")
        return indicator(self.symbols, one | other)

    def _product(self, items: Sequence[Token], depth: int, *leading: Expression) -> Expression:
        factors = list(leading)
        braced: list[int] = []  # a brace that TeX does not set ends no sum whose variable is still needed
        slash: Token | None = None
        divided: Token | None = None  # the slash before the last factor
        for index, item in enumerate(items):
            if item.type in ("TIMES", "SLASH") or (item.type == "NAME" and self._is_times(items, index)):
                slash, divided = item if item.type == "SLASH" else None, None
                continue
            if index and _is_whole(items[index - 1]) and _continues_a_number(item):
                raise self.fault(item, "could be a factor or the rest of a number; write `*`, or no space")
            if index and self.frame:
                self._check_argument(items[index - 1], item)
            if divided:
                self._after_division(divided, item)
            self._check_brace(item, touches=bool(index) and items[index - 1].type not in ("TIMES", "SLASH"))
            factor = self.expression(item, depth)
            if slash:
                factors, depth, braced = [_ratio(product(factors), factor, slash)], depth + 1, []
                if depth > MAX_NESTING:
                    raise Unreadable(TOO_DEEP, slash.start)
            else:
                factors.append(factor)
            slash, divided = None, slash
            if item.type == "group" and item.parts[0].value == "unseen":
                braced.append(len(factors) - 1)
        for at in reversed(braced):
            total, *rest = factors[at:]
            if isinstance(total, Sum) and self.first and total.bound & free(product(rest)):
                is_needed = not total.bound & (self.bound | free(self.first))
                factors[at:] = [Sum(total.bound, product([total.body, *rest]))] if is_needed else factors[at:]
        return product(factors)

    def _check_argument(self, letter: Token, group: Token) -> None:
        """The bracket of E[Y(1 - a)], with nothing random in it, is more likely a world than a factor."""
        applied = letter.type == "NAME" and group.type == "group" and letter.end == group.start
        if not applied or letter.value.scripts or not self.is_capital(letter):
            return
        inside = [each.token for each in mentions(group, self.names) if each.token.type == "NAME"]
        is_random = any(self.is_capital(each) or each.value.text in self.names.index for each in inside)
        if inside and not (is_random or _has_term(group)):
            raise self.fault(group, "could be a factor or a world; write `*`, or a value such as a' there")

    def _is_times(self, items: Sequence[Token], index: int) -> bool:
        """The letter x between two probabilities, where no sum gives it a value."""
        if not (self.handwritten and items[index].value[:3] == ("x", 0, "") and 0 < index < len(items) - 1):
            return False
        node = self.names.find("x")
        bound = ("x", 0) in self.dummies or (node is not None and has(self.bound, node))
        if bound or not (items[index - 1].parts and items[index + 1].parts):
            return False
        self.note("x is read as a multiplication sign", items[index])
        return True

    def _after_division(self, slash: Token, factor: Token) -> None:
        """`a / b c` is (a / b) c, unless it is spaced as `a / bc`."""
        text = self.lexer.text
        if text[slash.end].isspace() and not text[factor.start - 1].isspace():
            raise Unreadable("it is unclear where this denominator ends; put it in parentheses", slash.start)
        self.note("only the factor right after `/` is read as the denominator", slash)

    def _total(self, tree: Token, depth: int) -> Expression:
        (sign, body), scripts = tree.parts, tree.value
        if sign.type == "OPEN_MEAN":
            head = Token("MEAN", sign.start, body.end, Name("E", scripts=tuple(scripts)))
            return self.mean(term(head, [body], []), depth)
        index, laws = self._index(sign, scripts)
        if not index:
            return self._sum_with_no_index(sign, self.expression(body, depth))
        outer, (head, *rest) = self.bound, body.parts if body.type == "product" else [body]
        with self.binding(index, body) as bound:
            limited = bool(rest) and head.type == "group" and not laws
            limited = limited and self._ends(sign, head, rest, bound & ~outer)
            summand = self.expression(head if limited else body, depth)
            total = Sum(bound, product([summand, *map(self.term, laws)]) if laws else summand)
        if sign.value == "bare":
            self._check_bare_index(index[0], total)
        states = union(self._some_states.get(item.start, NO_VALUES) for item in index)
        whole = self._written_out(total, states)
        return self._product(rest, depth, whole) if limited else whole

    def _check_bare_index(self, index: Token, total: Sum) -> None:
        """The y of Σ y P(y | x) is a factor to a writer who leaves the index out."""
        if self.first and _has_factor(self.first, total.bound) and not _has_factor(total.body, total.bound):
            raise self.fault(index, "could be the index of this sum or a factor; write an index with `_`")

    def _written_out(self, total: Sum, states: Values) -> Expression:
        """A sum over only some of the states that the graph gives one of its variables."""
        symbols = self.symbols
        if not states:
            return total
        if not is_single(dummy := symbols.of(symbols.nodes(states), total.bound)):
            raise Unreadable(SOME_STATES, self._tree.start)
        body = total.body if dummy == total.bound else Sum(total.bound ^ dummy, total.body)
        parts = tuple(rename(symbols, body, {dummy: state}) for state in singletons(states))
        return Addition(parts, (1,) * len(parts))

    def _sum_with_no_index(self, sign: Token, body: Expression) -> Expression:
        """It is over the variables that the first side lacks, if it is the only such sum and has them all."""
        bound = self.symbols.variables(free(body)) & ~free(self.first or body) & ~self.bound
        if not bound:
            raise Unreadable(_NO_INDEX, sign.start)
        self._unindexed.append((sign, bound))
        self.note(f"this sum is read as over {', '.join(map(self.name_of, singletons(bound)))}", sign)
        return Sum(bound, body)

    def _ends(self, sign: Token, group: Token, rest: list[Token], bound: Values) -> bool:
        """Whether the x of P(m | x) is free in `sum_x [P(y | x, m) P(x)] P(m | x)`.

        It is if the bracket has no other purpose and x already means something outside the sum.
        """
        inside = group.parts[1]
        if sign.value == "limited":
            return True
        kinds = {item.type for item in (*group.parts, *inside.parts, rest[0])}
        if inside.type != "product" or kinds & {"SLASH", "OVER"}:
            return False
        if bound & ~(free(self.first) if self.first else NO_VALUES):
            return False
        self.note("this sum is read as ending with its bracket", sign)
        return True

    def _index(self, sign: Token, scripts: list[Script]) -> tuple[list[Token], list[Token]]:
        """The variables of a sum or an integral, and the law of each dP(z)."""
        below, above, measures = ([i for s in scripts if s.type == k for i in s.items] for k in _LIMITS)
        if any(script.given for script in scripts):
            raise Unreadable(SOME_STATES, sign.start)
        if sign.value == "integral":
            self.note("an integral is read as a sum" + (" over all of the states" if below else ""), sign)
            if [item.value for item in below + above] == [Name("∞")] * 2:
                below = above = []
            if above or any(item.type not in ("NAME", "member") for item in below):
                raise Unreadable("an integral between limits is not read", sign.start)
            if not (measures or below):
                raise Unreadable("this integral does not say what it is over, as `dz` would", sign.start)
            for region in (item for item in below if measures and item.type == "member"):
                self._member(*region.parts)
        laws = [item for item in measures if item.type == "term"]
        listed = [p for item in measures or below for p in (item.parts[0].parts if item in laws else [item])]
        items = [part for item in unbracketed(listed) for part in self.unjoined(item)]
        variable, first = items[0].parts if items and items[0].type == "setting" else (sign, sign)
        if first.type == "NUMBER" and (above or items[1:]):  # z=0,1 or from z=0 to 1
            if any(item.type == "NAME" and self.names.knows(item.value.text) for item in items):
                raise Unreadable("it is unclear where this range ends; write z ∈ {0, 1}", first.start)
            return [self._ranging(variable, [first, *(items[1:] or [first.retyped("DOTS"), *above])])], []
        if above:  # in a sum from z=z_1, the dummy is z
            self.note("this sum is taken to be over all of the states", sign)
            items = [item.parts[0] if item.type == "setting" else item for item in items]
        return [self._member(*item.parts) if item.type == "member" else item for item in items], laws

    def _member(self, variable: Token, sign: Token, states: Token) -> Token:
        if sign.type == "DRAWN":
            choices = "write E_{z ∼ P(z)}[...] for the average, or sum over z alone"
            raise Unreadable(f"a sum over z ∼ P(z) could have those weights or none: {choices}", sign.start)
        if any(mark in ("hat", "not") for _, mark in accented([states])):
            raise Unreadable(SOME_STATES, states.start)
        if states.type != "NAME":
            return self._ranging(variable, states.parts if states.type == "set" else [])
        own, node = self.names.find(variable.value.text), self.names.find(states.value.text)
        if own is None and node is not None and not self.unjoined(variable)[1:]:
            return branch("setting", [states, variable])
        if node != own:
            self.note(f"{self.written(states)} is taken to be all of the states", states)
        return variable

    def _ranging(self, variable: Token, states: Sequence[Token]) -> Token:
        """A sum is over all the states, so a list of numbers says which there are."""
        node = self.names.find(variable.value.text)
        labels = [self.lexer.text[state.start : state.end] for state in states]
        if [s.type for s in states] == ["NUMBER", "DOTS", "NUMBER"] and all(map(_is_small, labels[::2])):
            labels = [str(label) for label in range(int(labels[0]), int(labels[2]) + 1)]
        count = len(labels)
        if node is not None and all(map(is_numeric, labels)):
            stated = union(self.constant(node, label, variable) for label in labels)
            count = stated.bit_count()
            self.symbols.ranges |= stated
            if 0 < count < self.symbols.graph.states.get(node, 0):
                self._some_states[variable.start] = stated
                return variable
        if count < 2 or any(state.parts for state in states):
            raise Unreadable(SOME_STATES, variable.start)
        self.note(f"the range of {self.written(variable)} is taken to be all of the states", variable)
        return variable


def _has_term(tree: Token) -> bool:
    return tree.type in ("term", "mean") or any(map(_has_term, tree.parts))


def _is_small(label: str) -> bool:
    return label.isdecimal() and len(label) < 3


def _is_whole(item: Token) -> bool:
    return item.type == "NUMBER" and item.value.isdecimal()


def _continues_a_number(item: Token) -> bool:
    r"""As in 1 000, 1 000.5 and 2\frac{1}{2}."""
    if item.type == "fraction":
        parts = (part.parts[1] if part.type == "group" else part for part in item.parts[1:])
        return all(map(_is_whole, parts))
    return item.type == "NUMBER" and ("." not in item.value or item.value.index(".") == 3)


def _has_factor(expression: Expression, value: Values) -> bool:
    return any(part == Value(value) for _, part in subexpressions(expression))


def _ratio(above: Expression, below: Expression, sign: Token) -> Expression:
    if isinstance(below, Number) and not below.amount:
        raise Unreadable("this divides by zero", sign.start)
    if isinstance(above, Number) and isinstance(below, Number):
        is_fraction = above.amount.denominator == below.amount.denominator == 1  # decimals may be rounded
        return Number(above.amount / below.amount) if is_fraction else Ratio(above, below)
    return Ratio(above, below)
