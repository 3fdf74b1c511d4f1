"""Theorems for every N, every p and any number of classes, on the textbook's code as it stands.

**Any p.** A vector is a list of one `Entry`. The sum over the columns of a product of two Entries
is their inner product, which is a named real.

**Any N.** A data set is a list of one row, which stands for each row in turn. Its reals have "[n]"
in their names. To assume something of it is to assume it of every row, and likewise to assert. A
`sum` or `min` over the rows is a new real, about which `termwise` and `attained` can reason.

**Any classes.** There are two named classes, and then none, or one that stands for each other one.

Different rows take different paths. So a step that speaks of all rows at once is refused, unless
it is the same on all paths that rows of one data set could take.

This file is trusted. It is right for code that takes the rows, or the columns, in one plain loop at
a time. It refuses some other uses and cannot see the rest, such as x[:3] or a loop over pairs. So
each theorem also runs on fractions, with nothing replaced but `math`, at `SIZES`.
"""

import builtins
import sys
from contextlib import ExitStack
from functools import partial, wraps
from inspect import Signature
from itertools import combinations, product
from math import inf
from typing import NamedTuple
from unittest.mock import patch

from refclf.textbook import Linear, dual, losses
from refclf.theorems import assume, either, real, reasons, vector
from refclf.theorems.points import Point
from refclf.theorems.search import Searcher
from refclf.theorems.stand_ins import replace_in, true_functions
from refclf.theorems.trusted import (
    ANY,
    AT_LEAST_ZERO,
    POSITIVE,
    ZERO,
    Atom,
    Formula,
    Real,
    Run,
    alone,
    as_real,
    current,
    every_path,
    follow,
)

from . import ledger

ROW, CLASS = "[n]", "[c]"
BUDGET = 20_000_000


class Size(NamedTuple):
    N: int
    p: int
    classes: int


SIZES = [Size(1, 1, 2), Size(2, 2, 3), Size(4, 1, 2), Size(5, 3, 5), Size(6, 8, 7), Size(11, 2, 4)]
SAMPLES, TRIES = 2, 100  # at each size: how many must meet the premises, out of how many


def sampled_size():
    """The Size of this run, or None if it is for any size."""
    return getattr(current(), "size", None)


# Vectors


class Entry:
    """The entry, in any one column, of sum_v weight_v v, for named vectors v."""

    def __init__(self, weights):
        self.weights = {v: w for v in sorted(weights) if (w := as_real(weights[v])).value.c}

    def __add__(self, other):
        if not isinstance(other, Entry):  # the start of a sum, or what `zero_like` gave
            assert not self.weights or not as_real(other).value.c, "a number is added to a vector"
            return self if self.weights or isinstance(other, int) else other
        names = {**self.weights, **other.weights}
        return Entry({v: self.weights.get(v, 0) + other.weights.get(v, 0) for v in names})

    def __mul__(self, other):
        if not isinstance(other, Entry):
            return Entry({v: weight * other for v, weight in self.weights.items()})
        pairs = product(self.weights.items(), other.weights.items())
        value = as_real(sum(a * b * _inner(u, v) for (u, a), (v, b) in pairs))
        if not (self - other).weights:
            current().path.assume(value.value, AT_LEAST_ZERO)
        return _Product(value)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other):
        return self + -1 * other

    def __truediv__(self, other):
        return self * (1 / as_real(other))

    def __bool__(self):
        """Whether the vector is not zero. If it is, so is its product with any other."""
        if (self * self).value > 0:
            return True
        _formal().zeros.append(self)
        for v in list(_formal().vectors):
            self.is_perpendicular_to(v)
        return False

    def is_perpendicular_to(self, name):
        current().path.assume((self * Entry({name: 1})).value.value, ZERO)

    def __eq__(self, other):
        return not self - other

    def __lt__(self, other):
        assert other == inf, "an entry is compared"
        return True

    def __gt__(self, other):
        assert other == -inf, "an entry is compared"
        return True

    __float__ = __hash__ = None  # the textbook asks only whether there is a __float__

    def __repr__(self):
        return repr(self.weights)


class _Product:
    """One column's term of an inner product. It can only be summed."""

    def __init__(self, value):
        self.value = value

    def __radd__(self, start):
        assert start == 0
        return self.value


class _GramEntry(NamedTuple):
    """weight_m phi(x_m) . phi(x_n), where m is about to be summed over."""

    summed: Entry
    fixed: Entry

    def __rmul__(self, weight):
        return _GramEntry(weight * self.summed, self.fixed)


def _named(name):
    return Real(Formula.of(alone(Atom.named(name))))


def _vector(name, term=None):
    _formal().vectors[name] = term
    for zero in _formal().zeros:
        zero.is_perpendicular_to(name)
    return Entry({name: 1})


def _inner(u, v):
    """One real for each pair of names. And (sum_n t_n) . v is itself a sum, of the t_n . v."""
    formal, name = _formal(), ".".join(sorted([u, v]))
    later, earlier = sorted([u, v], key=list(formal.vectors).index, reverse=True)
    for summed, other in [(later, earlier), (earlier, later)]:
        if formal.vectors[summed] is not None and ROW not in other:
            term = partial(lambda t, v: (t * Entry({v: 1})).value, formal.vectors[summed], other)
            formal.terms.setdefault(Atom.named(name), ("sum", ROW, term))
    return _named(name)


# The words that give a theorem its data


def any_vector(name):
    if size := sampled_size():
        return vector(name, size.p)
    assert name not in _formal().vectors, "two vectors have one name"
    return [_vector(name)]


class _EachRow(list):
    """It refuses the uses in which one row cannot stand for all: a search, or a loop in a loop."""

    depth = 0

    def __iter__(self):
        assert not self.depth, "a loop over the rows is inside another"
        self.depth += 1
        try:
            yield self[0]
        finally:
            self.depth -= 1

    def __contains__(self, value):
        raise AssertionError("there is no rule for a search among the rows")


def each_row(name, each=real):
    """A value for each row: a number, or with `any_vector` a point."""
    if size := sampled_size():
        return vector(name, size.N, each)
    _formal().has_rows = True
    return _EachRow([each(name + ROW)])


def each_class(name, each=real):
    """A value for each class. The labels are 0, 1, ..., and a theorem may name 0 and 1."""
    if size := sampled_size():
        return dict(enumerate(vector(name, size.classes, each)))
    formal = _formal()
    formal.has_classes = True
    return dict(enumerate(each(name + c) for c in ["_0", "_1", CLASS][: 2 + formal.has_others]))


def any_class():
    """One of the two that are named. Any class could be given that name."""
    if size := sampled_size():
        return either(*range(size.classes))
    _formal().name_a_class()
    return either(0, 1)


def features_of(x):
    """phi(x), for any feature map at all."""
    return [_vector(f"phi({x})")]


def let(name, value, is_such):
    """A real of which only this is known. `value` shows that there is one."""
    assert is_such(value)
    if sampled_size():
        return value
    _formal().step(f"let {name} = {_free_of(ROW, value)}")
    x = real(name)
    assume(is_such(x))
    return x


def shown_of_every_row(what):
    """Mark a point from which on the theorem relies on what it has asserted of every row."""
    if not sampled_size():
        _formal().step(_free_of(ROW, what))


# Sums and minima


class _Formal:
    """What one run knows beyond its path, and in `proof` what all runs share."""

    def __init__(self, proof):
        self.proof, self.has_others = proof, proof.has_others
        self.has_rows = self.has_classes = self.has_exception = False
        self.named_classes = 0
        self.vectors = {}  # name -> this row's term of it, if it is a sum
        self.zeros = []  # vectors that are zero on this path
        self.terms = {}  # atom -> "sum" or "min", its family, and a way to this member's term
        self.totals = []  # (what kind, the term, the result), in order
        self.signs = {}  # of the differences that were compared and are free of the row
        self.steps = []
        proof.histories.append(self.steps)

    def name_a_class(self):
        self.named_classes += 1
        assert self.named_classes <= 2, "only two classes have a name"

    def step(self, text):
        assert not self.has_exception, "`all` or `any` over the rows is used in the negative"
        self.steps.append((text, dict(self.signs)))

    def total(self, operation, family, term):
        """A new real or vector; or an earlier one that has the same term on every path."""
        is_vector, proof = isinstance(term, Entry), self.proof
        term, kind = term if is_vector else as_real(term), (operation, family, is_vector)
        k = len(self.totals), kind
        zero = Entry({}) if is_vector else Real(0)
        earlier = [(kind, zero, zero), *self.totals]
        for j, (other_kind, other, _) in enumerate(earlier):
            if kind != other_kind or repr(term - other) not in ("0", "{}"):
                proof.apart.add((k, j))
        if same := [j for j in range(len(earlier)) if (k, j) not in proof.apart]:
            proof.merged.add((k, same[0]))
            result = earlier[same[0]][2]
        else:
            name = f"{operation}{len(self.totals)}" + ROW * (family == CLASS and self.has_rows)
            result = _vector(name, term) if is_vector else _named(name)
            self.terms[Atom.named(name)] = operation, family, lambda: term
        self.totals.append((kind, term, result))
        self.step(repr(result))
        return result

    def family_of(self, terms):
        assert terms, "a loop leaves some rows out"
        if isinstance(terms[0], _Product):
            return None
        if len(terms) == 3 and self.has_classes and self.has_others:
            return CLASS
        return ROW if len(terms) == 1 and self.has_rows else None


def _formal():
    return current().formal


def _free_of(family, value):
    assert family not in repr(value), f"{value} is not the same for every row or class"
    return repr(value)


def _sum(terms):
    formal, terms = _formal(), list(terms)
    if not (family := formal.family_of(terms)):
        return sum(terms)
    *named, term = terms
    if isinstance(term, _GramEntry):
        return (formal.total("sum", family, term.summed) * term.fixed).value
    return sum(named) + formal.total("sum", family, term)


def _min(*arguments, **keywords):
    formal = _formal()
    terms = list(arguments[0] if len(arguments) == 1 else arguments)
    family = formal.family_of(terms) if len(arguments) == 1 else None
    if family == CLASS:  # the theorem may take it that the least is a class that has a name
        formal.name_a_class()
        terms = terms[:2]
    if family != ROW:
        return min(terms, **keywords)
    assert not keywords
    least = formal.total("min", ROW, terms[0])
    assume(least <= terms[0])
    return least


def _quantifier(function, usual):
    """`all` or `any`. One row can speak for all only if each gives the usual answer.

    So a path with the other answer must be ruled out, as an assert or a premise does.
    """

    def stand_in(terms):
        formal, terms = _formal(), list(terms)
        assert not (usual and terms and isinstance(terms[0], Entry)), "`all` is over the columns"
        answer = function(terms)
        if answer != usual and formal.family_of(terms) and not isinstance(terms[0], Entry):
            formal.has_exception = True
        return answer

    return stand_in


def _max(*arguments, **keywords):
    assert len(arguments) > 1, "there is no rule for a maximum over rows or classes"
    return max(*arguments, **keywords)


def _len(values):
    raise AssertionError("a size is asked for; `sum(1 for _ in rows)` is N")


def _gram(kernel, X):
    """The one double sum in the textbook is over this matrix."""
    ((x_n,),) = X if kernel == Linear() else map(kernel.features, X)
    return [[_GramEntry(x_n, x_n)]]


class _Lemma:
    """A comparison that holds of a total because it holds for every row. Use it in an assert."""

    def __init__(self, value):
        self.value = value

    def __ge__(self, other):
        return self._shows(self.value - other, AT_LEAST_ZERO)

    def __le__(self, other):
        return self._shows(other - self.value, AT_LEAST_ZERO)

    def __gt__(self, other):
        return self._shows(self.value - other, POSITIVE)

    def __eq__(self, other):
        return self._shows(self.value - other, ZERO)

    def _shows(self, difference, signs):
        x, path = as_real(difference).value, current().path
        if sampled_size():
            return path.holds(x, signs)
        term = self._term_of(x)
        assert path.holds(term, signs), "it does not hold for each row"
        _formal().step(f"{x} has a sign in {sorted(signs)}")
        path.assume(x, signs)
        if isinstance(self, termwise):
            path.assume(x - term, AT_LEAST_ZERO)
        return True


class termwise(_Lemma):
    """`termwise(a) >= b`, where a - b is a sum with no negative term. It is then at least each."""

    def _term_of(self, x):
        sums = {a: how for a, how in _formal().terms.items() if how[0] == "sum" and a in x.names}
        family = ROW if any(how[1] == ROW for how in sums.values()) else CLASS
        _free_of(family, str(x))
        term, bottom = Formula(0), Formula(1, [(f, k) for f, k in x.powers if k < 0])
        for m, c in x.expanded:
            atom = next((a for a, _ in m if a in sums and sums[a][1] == family), None)
            assert atom, "the two sides differ outside the sums"
            term += Formula.of(((m, c),)) * Formula.of(alone(atom)) ** -1 * sums[atom][2]().value
        return term * bottom


class attained(_Lemma):
    """`attained(a) >= b`, where a has a minimum in it, and this holds whichever row gives that."""

    def _term_of(self, x):
        terms, names = _formal().terms, as_real(self.value).value.names
        least = [atom for atom in sorted(names) if terms.get(atom, [None])[0] == "min"]
        _free_of(ROW, str(x))
        return current().path.substituted(x, {a: terms[a][2]().value for a in least[:1]})


# Proving and sampling


class _Proof:
    def __init__(self, statement, has_others):
        self.statement, self.has_others = statement, has_others
        self.apart, self.has_classes = set(), False  # totals whose terms differ on some path

    def __call__(self):
        run = current()
        formal = run.formal = _Formal(self)
        compare = run.compare

        def noting(x, symbol, y, signs):
            answer, text = compare(x, symbol, y, signs), repr(x - y)
            if ROW not in text and CLASS not in text:
                shown = signs if answer else ANY - signs
                formal.signs[text] = formal.signs.get(text, ANY) & shown
            return answer

        run.compare = noting
        assert self.statement() is None, "assert it; do not return it"
        formal.step("the end")
        self.has_classes |= formal.has_classes

    def carry_out(self):
        """Two totals are one until a path shows otherwise, and then the proof starts again."""
        self.merged, self.histories, passed = set(), [], 0
        for run in every_path(self, Searcher(), BUDGET):
            if self.merged & self.apart:
                break
            if run.failure:
                raise AssertionError(reasons.stopped(run)) from run.failure
            passed += 1
        if self.merged & self.apart:
            return self.carry_out()
        assert passed, "no path reaches the end"
        for first, second in combinations(self.histories, 2):
            _check_that_they_agree(first, second)


def _check_that_they_agree(first, second):
    """Where the steps of two paths first differ, they must be known to be of different data."""
    for (step, signs), (other, other_signs) in zip(first, second):
        if any(not signs[x] & other_signs.get(x, ANY) for x in signs):
            return
        assert step == other, f"a step depends on the row: {step}, or {other}"


def _modules(statement):
    own = ("refclf.textbook.", "proofs.exact", "proofs.premises", "proofs.lemmas")
    module = getattr(statement, "func", statement).__module__
    return [m for name, m in list(sys.modules.items()) if name.startswith(own) or name == module]


def prove(statement):
    stand_ins = {
        "sum": _sum,
        "min": _min,
        "max": _max,
        "all": _quantifier(builtins.all, True),
        "any": _quantifier(builtins.any, False),
    }
    with true_functions(statement), ExitStack() as stack:
        for module in _modules(statement):
            replace_in(vars(module))
            stack.enter_context(patch.multiple(module, create=True, **stand_ins))
            if not module.__name__.startswith(("refclf.", "proofs.exact")):  # they match lengths
                stack.enter_context(patch.object(module, "len", _len, create=True))
        stack.enter_context(patch.object(losses, "fsum", _sum))
        stack.enter_context(patch.object(dual, "gram", _gram))
        (proof := _Proof(statement, has_others=True)).carry_out()
        if proof.has_classes:
            _Proof(statement, has_others=False).carry_out()


class _Fractions(Point):
    def number(self, name, signs, is_below_one):
        super().number(name, signs, is_below_one)
        return self.values[name]


def sample(statement):
    """Run it on fractions. It must hold, and at most of the sizes some must meet its premises."""
    reached = set()
    with true_functions(statement):
        for module in _modules(statement):
            replace_in(vars(module))
        for number, size in enumerate(SIZES):
            met = 0
            for seed in range(TRIES):
                run = Run(statement, _Fractions(5 + number + 7 * seed))
                run.size, run.path.budget = size, BUDGET
                if follow(run) and run.path.is_sure:
                    if run.failure:
                        raise AssertionError(f"at {size}, {run.path.values}") from run.failure
                    reached.add(size)
                    if (met := met + 1) == SAMPLES:
                        break
    widest = max(SIZES, key=lambda size: size.p)
    assert widest in reached and len(reached) > len(SIZES) / 2, f"premises met only at {reached}"


def for_any_size(statement=None, **cases):
    """A test that proves its body for any size. With keywords, once for each of their values."""
    if statement is None:
        return partial(for_any_size, **cases)

    @wraps(statement)
    def test():
        for values in product(*cases.values()):
            case = partial(statement, **dict(zip(cases, values)))
            sample(case)
            prove(case)
        ledger.NOTES["grade"] = ledger.ANY_SIZE

    test.__signature__ = Signature()
    return test
