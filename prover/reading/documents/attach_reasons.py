"""Which step each reason belongs to. Steps are numbered here chain by chain, from 0."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from prover.kernel.rules import RULES
from prover.kernel.symbols import Symbols
from prover.reading.documents import prose, stance
from prover.reading.documents.prose import Reference, Sentence
from prover.reading.documents.written import WrittenChain, WrittenDerivation
from prover.reading.notation.independences import plain
from prover.reading.notation.justifications import JustificationReader
from prover.verification.derivation import Annotation, Equality, Span
from prover.verification.reasons_given import Cited, Convention, Justification, Proximity, Reasons, joined

PRODUCES = "each reason stands on the row that its step produces"
CONSUMES = "each reason stands on the row that its step starts from"
ABOVE = "each reason stands before the row that its step produces"
BELOW = "each reason stands under the row that its step produces"
OVER = "each reason stands at its step's equals sign"
PROSE = "the reasons stand in the prose"

_LIKELIER, _RARE = -0.5, 1.5
_PENALTIES = (_RARE, _RARE, _LIKELIER, -_RARE)  # by how many signs in the layout speak for a convention
_SAME_RULE = re.compile(r"[Ss]ame [Rr]ule\b(?! as (?!above|before))|[Dd]itto\b")
_SAME_RULE_REACH = 300  # characters
_MATH_ENDS = re.compile(r"\$|\\[\])]|\\end\b")


class _Block(NamedTuple):
    """A chain, or as much of one as no prose interrupts."""

    chain: int
    steps: Sequence[Equality]
    numbers: tuple[int, ...]
    start: int  # where its text begins
    below: Sequence[Annotation]


def attach_reasons(derivation: WrittenDerivation, text: str, symbols: Symbols) -> Reasons:
    found = _Placement(derivation, text, JustificationReader(symbols, text))
    return Reasons(found.conventions, found.remarks, found.explained)


class _Placement:
    """`conventions` has the likeliest first, for each chain. `remarks` are the reasons in the prose."""

    def __init__(self, derivation: WrittenDerivation, text: str, reader: JustificationReader) -> None:
        self._text, self._read = text, reader.read
        self.numbers: list[tuple[int, ...]] = []
        self.remarks: list[Cited] = []
        self.explained: set[int] = set()  # the steps known to have a reason
        self._introduced: set[int] = set()  # those that have it from the prose
        self._tags: dict[str, int] = {}
        self._closing: dict[int, Cited] = {}  # by a block's last step: the label on its row,
        self._under: dict[int, Cited] = {}  # and the one on the row below
        blocks: list[list[_Block]] = []
        count = 0
        for index, chain in enumerate(derivation.chains):
            self.numbers.append(tuple(range(count, count + len(chain.steps))))
            blocks.append(list(self._blocks(index, chain)))
            count += len(chain.steps)
        ordered = [block for parts in blocks for block in parts]
        # "A = B", "Rule 2", "C = D", "Rule 3": with none above the first, each label is under its step.
        ends = [_gap(None, ordered[0])[-1:], _gap(ordered[-1], None)[:1]] if ordered else [[], []]
        self._labels_follow = [any(map(self._is_label, rows)) for rows in ends] == [False, True]
        for earlier, later in zip([None, *ordered], [*ordered, None], strict=True):
            self._read_gap(earlier, later)
        self.conventions = [self._conventions(parts) for parts in blocks]

    def _is_label(self, row: Annotation | Sentence) -> bool:
        return bool(self._read(row.text).rules) and len(row.text.split()) < 6 and not prose.leads_on(row.text)

    def _blocks(self, index: int, chain: WrittenChain) -> Iterator[_Block]:
        steps, numbers = chain.steps, self.numbers[index]
        first, start = 0, steps[0].left.span.start
        for position, step in enumerate(steps):
            if position and self._interrupted(step):
                yield _Block(index, steps[first:position], numbers[first:position], start, ())
                first, start = position, step.span.start
        yield _Block(index, steps[first:], numbers[first:], start, chain.annotations)

    def _interrupted(self, step: Equality) -> bool:
        rows = _placed(step.annotations, "above")
        if not rows:
            return False
        if _MATH_ENDS.search(self._text, step.left.span.end, rows[0].span.start):
            return True
        found = prose.sentences(rows, self._text, step.left.span.end)
        return any(prose.is_closed(sentence.text) for sentence in found[:-1]) or len(found) > 2

    def _conventions(self, blocks: Sequence[_Block]) -> list[Convention]:
        fixed: list[Cited] = []
        rows: list[Cited] = []  # each by the step that produces its row
        between: list[Cited] = []  # each by the step that follows it
        places = set()
        numbers = self.numbers[blocks[0].chain]
        for block in blocks:
            # With `B =  (reason)` on each row, the last row's own reason shows that they all look back.
            trails = [self._trailing(step) for step in block.steps]
            back = bool(trails[-1] and block.numbers[-1] in self._closing and not trails[0])
            for number, step, trailing in zip(block.numbers, block.steps, trails, strict=True):
                inside = [a for a in step.annotations if a.span.start >= block.start and self._resolved(a)]
                if back:
                    rows += self._labels(trailing, number - 1)
                    inside = [a for a in inside if a not in trailing]
                places |= {annotation.place for annotation in inside}
                fixed += self._labels((a for a in inside if a.place != "above"), number)
                between += self._labels(_placed(inside, "above"), number)
                if step.left.span.start >= block.start:
                    for cited in self._labels(_placed(step.left.annotations, "after"), number - 1):
                        if number > numbers[0] and prose.may_lead_on(cited.reason.text):
                            fixed.append(cited._replace(steps=(number - 1, number)))
                        else:
                            rows.append(cited)
                # A brace may say where a term came from, or what is about to happen to it.
                near = tuple(n for n in (number, number + 1) if n <= numbers[-1])
                braces = self._labels(_placed(step.right.annotations, "brace"), number)
                if len(braces) == len(step.right.terms):
                    braces = [_on_factor(cited, index) for index, cited in enumerate(braces)]
                braces = [cited for cited in braces if near[1:] or not cited.reason.text.startswith("=")]
                fixed += [cited._replace(steps=near, proximity="sentence") for cited in braces]
            if closing := self._closing.get(block.numbers[-1]):
                rows.append(closing)
            if block is not blocks[-1] and (under := self._under.get(block.numbers[-1])):
                fixed.append(under)
        found = []
        for row_style, on_rows, row_penalty in _by_row(rows, numbers):
            for line_style, on_lines, line_penalty in self._by_line(between, numbers):
                styles = [row_style] * bool(rows) + [line_style] * bool(between)
                styles += [OVER] * ("over" in places) + [ABOVE] * ("before" in places)
                styles += [PROSE] * (not self._introduced.isdisjoint(numbers)) + [BELOW] * bool(on_lines)
                reasons = fixed + on_rows + on_lines
                found.append(Convention(styles[0] if styles else None, reasons, row_penalty + line_penalty))
        return sorted(found, key=lambda convention: convention.penalty)

    def _trailing(self, step: Equality) -> list[Annotation]:
        """The reasons behind a sign that ends its left side's row."""
        if "\n" in self._text[step.left.span.end : step.span.start] or step.right.span.line == step.span.line:
            return []
        over = _placed(step.annotations, "over")
        return [a for a in over if a.span.line == step.span.line and self._read(a.text)]

    def _by_line(self, between: list[Cited], numbers: tuple[int, ...]) -> Iterator[Convention]:
        """For reasons on rows of their own."""
        under = [self._under[numbers[-1]]] if numbers[-1] in self._under else []
        under = [cited._replace(steps=numbers[-1:]) for cited in under] if between else under
        yield Convention(ABOVE, between + [cited._replace(proximity="sentence") for cited in under])
        endings = {cited.steps: cited for cited in between}.values()  # a reason may take several rows
        leading = any(prose.leads_on(c.reason.text) or self._colon_after(c.span) for c in endings)
        if between and between[0].steps[0] > numbers[0] and not leading:
            bracketed = all(cited.reason.text.lstrip("& ").startswith(("[", "(")) for cited in between)
            signs = bool(under) + bracketed + (numbers[0] not in self._introduced)
            yield Convention(BELOW, [_moved(cited, -1) for cited in between] + under, _PENALTIES[signs])

    def _labels(self, annotations: Iterable[Annotation], number: int) -> list[Cited]:
        return [
            Cited(reason, annotation.span, (number,), _proximity(reason))
            for annotation in annotations
            if (reason := self._resolved(annotation)) and not prose.doubts(reason.text)
        ]

    def _read_gap(self, earlier: _Block | None, later: _Block | None) -> None:
        """The text between two blocks, which starts with the rest of the first one's last row."""
        before, after = earlier.numbers if earlier else (), later.numbers if later else ()
        if later:
            for number, step in zip(after, later.steps, strict=True):
                inside = (a for a in step.annotations if a.span.start >= later.start)
                if any(self._read(a.text) for a in (*inside, *step.right.annotations)):
                    self.explained.add(number)
        is_labelled = bool(later) and self.explained.issuperset(after)
        if earlier:
            for number, step in zip(before, earlier.steps, strict=True):
                over = (plain(a.text).strip("() ") for a in _placed(step.annotations, "over"))
                self._tags |= dict.fromkeys([*step.right.tags, *over], number)
        start = earlier.steps[-1].right.span.end if earlier else 0
        found = prose.sentences(_gap(earlier, later), self._text, start)
        if later and self.remarks and before and before[-1] in self.remarks[-1].steps:
            # A sentence that leads into `A = B and C = D` is about both.
            joint = self._text[start : later.start]
            words = plain(joint[:100]).strip(", &")
            if (words == "and" or not (words or "\n" in joint)) and self.explained.isdisjoint(after):
                shared = self.remarks.pop()
                self._remark(shared.reason, shared.span, shared.steps + after, shared.proximity)
        if told := prose.narration(found, self._text, len(before), is_last=not later):
            for number, sentence in zip(before, told, strict=True):
                reason = Justification() if prose.doubts(sentence.text) else self._resolved(sentence)
                self._remark(reason, sentence.span, (number,), "sentence")
            found = found[found.index(told[-1]) + 1 :]
        elif earlier and found:
            found = self._finish(earlier, found, later)
        nearby: list[tuple[Justification, Sentence]] = []
        for position, sentence in enumerate(found):
            reason, following = self._resolved(sentence), found[position + 1 : position + 2]
            if not reason or prose.doubts(sentence.text) or any(stance.retracts(s.text) for s in following):
                continue
            leads = bool(later) and position == len(found) - 1 and not prose.is_closed(sentence.text)
            back = bool(earlier) and prose.looks_back(sentence.text)
            labels = prose.justifies(sentence.text) or (self._labels_follow and self._is_label(sentence))
            if earlier and labels and self.explained.isdisjoint(before):
                leads, back = False, True
            if earlier and (back or not leads) and self._refer(sentence, earlier, alone=not later):
                continue
            if back:
                self._remark(
                    reason, sentence.span, before + after * leads, "nearby" if position else "sentence"
                )
            elif leads:
                # A bare label between two equations may belong to either.
                either = not (sentence.paragraph or position or prose.leads_on(sentence.text))
                either = either and self.explained.isdisjoint(before)
                either = either and not (later and self._runs_into(sentence, later, start))
                self._remark(reason, sentence.span, after + before * either, "sentence")
                self.explained -= set(after) if either and before else set()
                # An axiom that an earlier sentence names may be that sentence's own reason.
                kept = frozenset() if reason.rules else RULES.keys()
                nearby = [(r._replace(rules=r.rules.intersection(kept)), s) for r, s in nearby]
            else:
                nearby.append((reason, sentence))
        reach = found[-1].paragraph - 2 if found else 0
        nearby = [] if is_labelled and self.explained.issuperset(before) else nearby
        if nearby := [(r, s) for r, s in nearby if (s.paragraph >= reach if later else s.paragraph <= 1)]:
            first = nearby[0][1]
            span = next((s.span for r, s in nearby if r.rules or r.statements), first.span)
            either = self._introduced.isdisjoint(before) and first.paragraph <= 1
            either = not later or (either and not prose.looks_ahead(first.text))
            steps = after + before * either
            for reason, sentence in nearby:  # a wrong rule for a factor is marked where it stands
                self._remark(
                    Justification(reason.text, factors=reason.factors), sentence.span, steps, "nearby"
                )
            self._remark(joined(r._replace(factors=()) for r, _ in nearby), span, steps, "nearby", sure=False)

    def _resolved(self, words: Annotation | Sentence) -> Justification:
        """With "the same rule" as the last that was named."""
        reason = self._read(words.text)
        if reason.rules or not (found := _SAME_RULE.search(words.text)):
            return reason
        place = max(words.span.start, self._text.find(found[0], words.span.start))
        earlier = re.split(r"\n|\. ", self._text[max(0, place - _SAME_RULE_REACH) : place])
        named = (each for each in map(self._read, earlier[::-1]) if each.rules or "probability" in each.kinds)
        return reason._replace(rules=next(named, reason).rules)

    def _finish(self, block: _Block, found: list[Sentence], later: _Block | None) -> list[Sentence]:
        """Take the words that finish a block's own sentence, or label its last row, off the front."""
        last, numbers = block.steps[-1].right, block.numbers
        first, *rest = found
        words, reason = first.text, self._resolved(first)
        joint = self._text[last.span.end : first.span.start]
        on_row = "\n" not in joint or any(a.span == first.span for a in _placed(last.annotations, "after"))
        runs_on = False
        if later and not rest and not prose.is_closed(words):
            runs_on = "\n" not in self._text[first.span.start : later.start] or prose.leads_on(words)
        if "." in joint and words[0].isupper() and (runs_on or _MATH_ENDS.search(joint)):
            return found
        if runs_on and later:
            if "." in joint or not (on_row or words[0].islower()):
                return found
            if parts := prose.halves(words):
                reason, rest = self._read(parts[0]), [first._replace(text=parts[1])]
            elif on_row and self.explained.isdisjoint(numbers):
                self._remark(reason, first.span, later.numbers + numbers, "sentence")
                return []
            elif not (on_row and words.endswith(",") and self._each_is_followed(block, later)):
                return found
        elif (prose.looks_back(words) or any(prose.clauses(words))) and (
            not on_row or _MATH_ENDS.search(joint)
        ):
            return found
        elif not on_row:
            stands_apart = not later or rest or words.startswith(("[", "(")) or self._parted(first, later)
            stands_apart = stands_apart or (prose.finishes(words) and "." not in joint)
            if prose.is_closed(words) and words[0].isupper() and len(words.split()) > 4:
                return found
            if not (reason and stands_apart and (first.paragraph == 0 or words[0].islower())):
                return found
        if reason and not prose.doubts(reason.text):
            one_row = "\n" not in self._text[block.steps[0].span.start : last.span.end]
            whole = not on_row or (one_row and not any(s.left.annotations for s in block.steps))
            cited = Cited(reason, first.span, numbers if whole else numbers[-1:], _proximity(reason))
            (self._closing if on_row else self._under)[numbers[-1]] = cited
            self.explained.add(numbers[-1])
        return rest

    def _each_is_followed(self, block: _Block, later: _Block) -> bool:
        """By its reason, as in `A = B by rule 2, C = D by rule 3`."""
        return self._introduced.isdisjoint(block.numbers) and later.numbers[-1] in self.explained

    def _colon_after(self, span: Span) -> bool:
        return self._text[span.end : span.end + 3].lstrip().startswith((":", "："))

    def _runs_into(self, sentence: Sentence, later: _Block, start: int) -> bool:
        """Whether it begins the row of an equation, and not that of the one which ends at `start`."""
        text, span = self._text, sentence.span
        return "\n" in text[start : span.start] and "\n" not in text[span.end : later.start]

    def _parted(self, sentence: Sentence, later: _Block) -> bool:
        rows = self._text[sentence.span.end : later.start].split("\n")
        return any(not row.strip() for row in rows[1:-1])

    def _refer(self, sentence: Sentence, block: _Block, alone: bool) -> bool:
        """Attach the clauses that name steps. If nothing follows, "step 2" is one of those before."""
        attached = False
        for references, words in prose.clauses(sentence.text):
            named = [tuple(self._resolve(reference, block, alone)) for reference in references]
            reason = self._read(words)
            of_each = len(reason.rules) == 1 and re.search(r"(?i)\b(?:both|each|all)\b", words)
            for steps in filter(None, named if of_each else [sum(named, ())]):
                self._remark(reason, sentence.span, steps, "sentence")
                attached = True
        return attached

    def _resolve(self, reference: Reference, block: _Block, alone: bool) -> Iterator[int]:
        tag, position, unit, in_document = reference
        numbers = block.numbers
        if tag in self._tags and (alone or not unit.startswith("step")):
            yield self._tags[tag]
        elif position < 0:
            yield from numbers[position:][:1]
        elif position and (alone or not tag) and not (in_document and numbers[0]):
            # A lone equation is no second one: the writer is counting all of them.
            counted = numbers if len(numbers) > 1 else range(numbers[-1] + 1)
            yield from counted[position - 1 : position]
            apart = re.search(r"\n|\\\\", self._text[block.start : block.steps[0].right.span.start])
            if unit.startswith(("line", "row")) and position > 1 and apart:  # the left side has the first
                yield from counted[position - 2 : position - 1]
            if len(numbers) == 1 and position == 1:
                yield from numbers

    def _remark(
        self,
        reason: Justification,
        span: Span,
        steps: tuple[int, ...],
        proximity: Proximity,
        sure: bool = True,
    ) -> None:
        if reason and steps:
            self.remarks.append(Cited(reason, span, tuple(dict.fromkeys(steps)), proximity))
            if sure and (reason.rules or reason.statements or "probability" in reason.kinds):
                self.explained.update(steps)
                self._introduced.update(steps)


def _by_row(rows: list[Cited], numbers: tuple[int, ...]) -> Iterator[Convention]:
    """For reasons beside the expressions. One beside the very first can only be about the first step."""
    opening = bool(rows) and rows[0].steps[0] < numbers[0]
    yield Convention(PRODUCES, [_moved(cited, 1) if cited.steps[0] < numbers[0] else cited for cited in rows])
    if rows and rows[-1].steps[-1] < numbers[-1]:
        yield Convention(CONSUMES, [_moved(cited, 1) for cited in rows], _LIKELIER if opening else _RARE)


def _gap(earlier: _Block | None, later: _Block | None) -> list[Annotation]:
    rows: dict[Span, Annotation] = {}
    if later:
        rows |= {a.span: a for a in later.steps[0].annotations if a.span.start < later.start}
    if earlier:
        rows |= {a.span: a for a in (*earlier.below, *_placed(earlier.steps[-1].right.annotations, "after"))}
    return sorted(rows.values(), key=lambda annotation: annotation.span)


def _placed(annotations: Sequence[Annotation], place: str) -> list[Annotation]:
    return [annotation for annotation in annotations if annotation.place == place]


def _moved(cited: Cited, distance: int) -> Cited:
    return cited._replace(steps=tuple(step + distance for step in cited.steps))


def _on_factor(cited: Cited, index: int) -> Cited:
    factors = tuple((index, rule) for rule in sorted(cited.reason.rules.intersection(RULES)))
    return cited._replace(reason=cited.reason._replace(factors=factors))


def _proximity(reason: Justification) -> Proximity:
    words = sum(word.isalpha() and len(word) > 1 for word in reason.text.split())
    return "sentence" if words > 9 + 8 * len(reason.statements) else "label"
