"""The words for what a search found out about one step: what is wrong and where, and how to repair it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from prover.api.counterexample import Counterexample
from prover.api.formula import Formula
from prover.api.paths import NamedPath
from prover.api.verifying.right_reason import in_full, rule_names, skipped_steps
from prover.api.verifying.step_report import StepReport
from prover.errors import InputError
from prover.graphs.open_paths import OpenPath
from prover.kernel.expression import Distribution, Term, distribution_of, free
from prover.kernel.rules import RULES
from prover.kernel.separation import Independence
from prover.kernel.sets import elements, node_set, union
from prover.kernel.symbols import Symbols
from prover.kernel.worlds import CounterfactualIndependence
from prover.render.blocks import Phrase
from prover.rewriting.subexpressions import used_as_numbers
from prover.syntax.printer import Plain
from prover.verification.check_reason import Fault
from prover.verification.derivation import Equality, Span, WrittenSide
from prover.verification.outcomes import StepOutcome
from prover.verification.repairs import SlipEdit
from prover.verification.rules_used import RulesUsed

_UNREAD = "an independence statement in the reason was not understood, so not checked"
_ADVICE = {
    "replace": "write {} for {}",
    "sum": "sum over {}",
    "sum numerator": "sum the numerator over {}",
    "sum denominator": "sum the denominator over {}",
    "no sum": "do not sum over {}",
    "other dummy": "sum over {} in place of {}",
    "rename dummy": "call the dummy {}, so that {} keeps the free {}",
    "weight": "weight the sum by {}",
    "invert": "turn the fraction over",
    "omit": "leave out {}",
}


class BlockingPath(NamedTuple):
    """An independence that a step needs or states, and the path that breaks it."""

    claim: Independence
    path: NamedPath
    rule: str | None = None  # whose condition it is; None if the writer stated it


class SuggestedRepair(NamedTuple):
    advice: str
    side: str  # left or right
    formula: Formula  # that side, repaired


class ExaminedStep(StepReport):
    """A step that a search has looked at."""

    def __init__(self, number: int, outcome: StepOutcome, notation: Plain, text: str) -> None:
        super().__init__(number, outcome, notation, text)
        self.counterexample = outcome.countermodel and Counterexample(outcome.countermodel)
        if outcome.diagnosis and (failed := outcome.diagnosis.failed):
            self.obstacle = BlockingPath(failed.claim, NamedPath(*failed.path), failed.rule)
        elif (fault := outcome.fault) and fault.claim and fault.path:
            self.obstacle = BlockingPath(fault.claim, NamedPath(*fault.path))
        if repair := outcome.repair:
            advice = _advice(notation, repair.edit)
            self.mend = SuggestedRepair(advice, repair.side, Formula(notation.symbols, repair.repaired))
        self.notes = [_UNREAD] * outcome.unread
        self.notes += [f"the step does not need {rule_names(outcome.spare)}"] if outcome.spare else []
        self.notes += _on_third_states(outcome)

    def _complaint(self) -> tuple[str, Span]:
        step = self.outcome
        if step.verdict == "unreadable":
            return _unreadable(step.equality)
        if step.verdict == "invalid":
            return Phrase(self.notation, lambda p: _false(p, step)[0]), _false(self.notation, step)[1]
        if (fault := step.fault) and (used := step.used) and step.reason:
            message = Phrase(self.notation, lambda p: f"The step is true{_misjustified(p, fault, used)}.")
            return message, step.reason[1]
        if step.rejection:
            return super()._complaint()
        return "Neither a proof nor a counterexample was found.", step.equality.right.span

    def _details(self, expand: bool) -> Iterator[tuple[str, str]]:
        say = partial(Phrase, self.notation)
        if self.obstacle:
            claim, path, rule = self.obstacle
            if rule:
                yield f"rule {rule[-1]} needs", say(lambda p: p.independence(claim))
            yield "open path", say(lambda p: "; ".join([path_text(p, path), *path.openings()]))
        yield from super()._details(expand)
        if self.counterexample:
            yield "counterexample", str(self.counterexample)
        if repair := self.outcome.repair:
            where = ", on the left" * (repair.side == "left")
            yield "to mend it", say(lambda p: f"{_advice(p, repair.edit)}{where}; the step is then true")
        yield from (("note", note) for note in self.notes)
        if expand and len(skipped_steps(self.notation, self.outcome)) > 2:
            yield "in full", say(partial(in_full, step=self.outcome))


def _on_third_states(step: StepOutcome) -> Iterator[str]:
    """Who sets E[Y] equal to P(Y=1) has most likely left unsaid that Y is binary."""
    if step.countermodel and step.sides:
        symbols, model = step.countermodel[:2]
        named = symbols.nodes(symbols.constants(union(map(free, step.sides))))
        for node in elements(named & symbols.nodes(used_as_numbers(*step.sides))):
            name = symbols.graph.names[node]
            if len(model.states(name)) > 2 and node not in symbols.graph.states:
                yield f"the model gives {name} a third state; if it is binary, say so or mark it [states=2]"


def path_text(notation: Plain, path: OpenPath, name: Callable[[int], str] | None = None) -> str:
    first, *rest = (name(node) if name else notation.nodes(node_set(node)) for node in path.nodes)
    return " ".join([first, *(f"{edge} {end}" for edge, end in zip(path.edges, rest, strict=True))])


def _advice(notation: Plain, edit: SlipEdit) -> str:
    parts = (notation.expression(d) if isinstance(d, tuple) else notation.values(d) for d in edit.details)
    return _ADVICE[edit.kind].format(*parts)


def _unreadable(equality: Equality) -> tuple[str, Span]:
    on_right = isinstance(equality.right.expression, InputError)
    side = equality.right if on_right else equality.left
    assert isinstance(side.expression, InputError)
    message = f"The {'right' if on_right else 'left'} side cannot be read: {side.expression.message}"
    return message + "." * (not message.endswith("?")), side.fault or side.span


def _false(notation: Plain, step: StepOutcome) -> tuple[str, Span]:
    assert step.diagnosis
    failed, termwise, as_named, captured, side, loose, independence = step.diagnosis
    left, right = step.equality[:2]
    message, mark = "The two sides differ.", right.span
    if captured:
        message = f"The two sides differ: {notation.values(captured)} is summed over only on the {side}."
    elif loose:
        message = f"The two sides differ, and only the right has a free {notation.values(loose)}."
    if independence:
        message = f"The step needs {_denied(notation, *independence)}."
    elif failed:
        old, _ = _written(notation.symbols, left, failed.old)
        new, mark = _written(notation.symbols, right, failed.new)
        if termwise:
            lead = f"Rule {failed.rule[-1]} cannot" if as_named else "No rule can"
            turn = f"turn {notation.term(old)} into {notation.term(new)}"
            message = f"{lead} {turn}: the path {path_text(notation, failed.path)} is open."
    elif step.repair:
        edited, edit = left if step.repair.side == "left" else right, step.repair.edit
        spans = (span for term, span in edited.terms if edit.kind == "replace" and term == edit.old)
        mark = next(spans, edited.span)
    return message, mark


def _written(symbols: Symbols, side: WrittenSide, form: Distribution) -> tuple[Term, Span]:
    found = ((t, span) for t, span in side.terms if type(t) is Term and distribution_of(symbols, t) == form)
    return next(found, (form.term(), side.span))


def _denied(notation: Plain, claim: CounterfactualIndependence, path: OpenPath | None) -> str:
    why = "the premises do not give" if notation.symbols.graph.premises else "is false"
    why += f": the path {path_text(notation, path)} is open" if path else ""
    return f"{notation.independence(claim)}, which {why}"


def _misjustified(notation: Plain, fault: Fault, used: RulesUsed) -> str:
    if fault.claim and fault.kind in ("back-door", "front-door"):
        return f", but not by the {fault.kind} criterion, which needs {notation.independence(fault.claim)}"
    if fault.independence and fault.kind == "other condition":
        return f", but {notation.independence(fault.independence)} is not the condition that it needs"
    if fault.independence:
        return f", but its reason states {_denied(notation, fault.independence, fault.path)}"
    if fault.claim and notation.symbols.graph.premises:
        return f", but the premises do not give {notation.independence(fault.claim)}"
    if fault.claim:
        stated = notation.independence(fault.claim) + "," * bool(fault.claim.into | fault.claim.out_of)
        return f", but {stated} is {'false' if fault.kind == 'false' else 'not the condition that it needs'}"
    if fault.pair:
        old, new = (notation.term(form.term()) for form in fault.pair)
        return f", but {rule_names(fault.rules)} does not turn {old} into {new}"
    if fault.kind == "rule" and not used.needs_graph:
        return f" by the laws of probability, and does not take {rule_names(fault.rules)}"
    cited = {rule for rule, _ in used.applications} | (used.proof.rules - RULES.keys())
    taken = rule_names(cited or used.proof.rules)
    if fault.kind == "no rule":
        return f", but only in this graph: it takes {taken}"
    return f", but it takes {taken}, not {rule_names(fault.rules)}"
