"""Linear and multinomial logistic regression, with each row's pull on what they predict.

A design has one row for each term and one column for each observation. The libraries' solvers
return neither the information matrix nor the scores, and the intervals are made of both.
"""

import numpy as np

from prover.estimation.columns import Flags, Floats, chunks
from prover.threads import one_thread

_CHUNK = 8192  # observations at a time, so that a weighted copy stays in the cache
_LEVERAGE_UP_TO = 50_000  # observations; with more, no one of them matters
_MOST_STEPS = 40


class Glm:
    """`target` has one row: an amount. Or, if `logistic`, a row of shares for each class but class 0.

    Given `fitted`, which some other learner predicted, nothing is fitted: the model is then the
    linear approximation to how that learner responds to the data.
    """

    @one_thread()
    def __init__(
        self,
        design: Floats,
        target: Floats,
        logistic: bool,
        weights: Floats | None = None,
        fitted: Floats | None = None,
    ) -> None:
        self.design, self.target, self.logistic, self.weights = design, target, logistic, weights
        self.coefficients = np.zeros((len(target), len(design)))
        if fitted is not None:
            self.fitted = fitted
            self._invert()
        elif logistic:
            if (stride := design.shape[1] // 20_000) > 4:
                few = None if weights is None else weights[::stride]
                start = Glm(design[:, ::stride].copy(), target[:, ::stride], True, few).coefficients
                self.coefficients = start if np.abs(start).max() < 10 else self.coefficients
            self._newton()
        else:
            self._invert()
            self.coefficients = self.weighted(target) @ design.T @ self.inverse
            self.fitted = self.predict(design)
        self.residuals = target - self.fitted

    def predict(self, design: Floats) -> Floats:
        linear = self.coefficients @ design
        return _softmax(linear) if self.logistic else linear

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def unshrink_residuals(self) -> None:
        if self.design.shape[1] <= _LEVERAGE_UP_TO:
            leverage = (self.inverse @ self.design * self.design).sum(axis=0) * self.variances()
            # An outlying row is where the model is likeliest wrong: it gets its leave-one-out residual (HC3).
            outlying = (leverage > 3 * leverage.mean()) & (leverage < 0.9)
            self.residuals = unshrunk(self.residuals / np.sqrt(1 - outlying * leverage), leverage)

    def variances(self, row: int = 0) -> Floats:
        fitted: Floats = self.fitted[row]
        return self.weighted(fitted * (1 - fitted) if self.logistic else np.ones_like(fitted))

    def pull(self, design: Floats, slopes: Floats) -> Floats:
        """How a sum over `design` moves with each target, given its slopes in the linear predictors.

        The slopes are overwritten.
        """
        direction = (self.inverse @ (slopes @ design.T).ravel()).reshape(self.coefficients.shape)
        pulls: Floats = np.matmul(direction, self.design, out=slopes if design is self.design else None)
        return pulls if self.weights is None else np.multiply(pulls, self.weights, out=pulls)

    def undetermined(self, design: Floats) -> Flags:
        """The observations of `design` whose prediction the data do not settle."""
        amounts, directions = np.linalg.eigh(self._gram)
        if self.logistic and amounts[0] <= amounts[-1] * 1e-9:  # chances of 0 or 1 can cause that too
            amounts, directions = np.linalg.eigh(gram(self.design))
        blind = directions[:, amounts <= amounts[-1] * 1e-13]
        flags: Flags = (np.abs(blind.T @ design) > 1e-4).any(axis=0)
        return flags

    def _newton(self) -> None:
        self.fitted = self.predict(self.design)
        loss = self._loss()
        for _ in range(_MOST_STEPS):
            self._invert()
            score = (self.weighted(self.target - self.fitted) @ self.design.T).ravel()
            step = self.inverse @ score
            gain = step @ score  # the squared length of the step, in standard errors
            start = self.coefficients
            for halvings in range(30):
                self.coefficients = start + step.reshape(start.shape) / 2**halvings
                self.fitted = self.predict(self.design)
                if gain < 1:
                    break
                if (lower := self._loss()) <= loss:
                    loss = lower
                    break
            if gain < 1e-8:
                return

    def _loss(self) -> float:
        logs = np.einsum("kn,kn->n", self.target, np.log(self.fitted))
        logs += (1 - self.target.sum(axis=0)) * np.log(np.maximum(1 - self.fitted.sum(axis=0), 1e-300))
        return -float(self.weighted(logs).sum())

    def _invert(self) -> None:
        self._gram = self._information()
        self.inverse = np.asarray(np.linalg.pinv(self._gram, 1e-13, hermitian=True), dtype=float)

    def _information(self) -> Floats:
        if not self.logistic:
            return gram(self.design, self.weights)
        fitted, classes = self.fitted, range(len(self.fitted))
        lower = [
            [gram(self.design, self.weighted(fitted[j] * ((j == k) - fitted[k]))) for k in range(j + 1)]
            for j in classes
        ]
        return np.block([[lower[max(j, k)][min(j, k)] for k in classes] for j in classes])


def unshrunk(residuals: Floats, leverage: Floats) -> Floats:
    """A fit leans towards its own data, so its residuals understate the noise (HC2)."""
    lone = leverage > 0.999
    residuals = residuals / np.sqrt(1 - np.minimum(leverage, 0.999))
    if lone.any() and not lone.all():  # a row that is fitted alone shows no noise: borrow the others'
        residuals[:, lone] = np.sqrt(np.mean(residuals[:, ~lone] ** 2)) * np.resize([1, -1], lone.sum())
    return np.asarray(residuals)


def gram(design: Floats, weights: Floats | None = None) -> Floats:
    if weights is None:
        return design @ design.T
    total = np.zeros((len(design), len(design)))
    for part in chunks(design.shape[1], _CHUNK):
        total += (design[:, part] * weights[part]) @ design[:, part].T
    return total


def _softmax(linear: Floats) -> Floats:
    """Overwrites its argument."""
    odds = np.exp(np.clip(linear, -300, 300, out=linear), out=linear)
    for part in chunks(odds.shape[1]):
        odds[:, part] /= 1 + odds[:, part].sum(axis=0)
    return odds
