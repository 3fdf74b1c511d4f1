"""Subclasses as users write them. Pickles name these, so they never change."""

from refclf import HardMarginSVM, LogisticRegression, NaiveBayes, Pipeline, SoftMarginSVM

from ..samples import data_for


class Renamed(SoftMarginSVM):
    pass


class FixedSVM(SoftMarginSVM):
    def __init__(self):
        super().__init__(C=2, kernel="rbf", gamma=0.5)


class ExactSVM(HardMarginSVM):
    def __init__(self):
        super().__init__(exact=True)


class OwnArgument(LogisticRegression):
    def __init__(self, strength=0.5):
        super().__init__(lam=strength)
        self.strength = strength


class Counting(NaiveBayes):
    def fit(self, X, y, sample_weight=None):
        self.rows_seen_ = len(X)
        return super().fit(X, y, sample_weight)


class Scaled(Pipeline):
    def __init__(self):
        super().__init__(LogisticRegression(C=1), scale="standard")


# Each, with the parent that it must answer as.
PARENTS = {
    Renamed: SoftMarginSVM(),
    FixedSVM: SoftMarginSVM(C=2, kernel="rbf", gamma=0.5),
    ExactSVM: HardMarginSVM(exact=True),
    OwnArgument: LogisticRegression(lam=0.5),
    Counting: NaiveBayes(),
    Scaled: Pipeline(LogisticRegression(C=1), scale="standard"),
}


def data(kind):
    return data_for("hard" if kind is ExactSVM else "soft")


def fitted():
    return [kind().fit(*data(kind)) for kind in PARENTS]
