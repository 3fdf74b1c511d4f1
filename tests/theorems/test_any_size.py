"""Nothing false is proved for any size, even with no help from the runs on numbers."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import count, islice

import pytest

from proofs.any_size import any_class, let
from proofs.exact import inner, margins, square
from proofs.lemmas import duality_gap, margin_of, soft_is_hard
from proofs.premises import (
    BestAlpha,
    HardMargin,
    SoftMargin,
    a_hard_margin_exists,
    any_plane,
    class_distribution,
    data_separated_by,
    feasible_alpha,
    separable_data,
    true_plane,
    up_to,
)
from refclf import bayes_decision, expected_loss, prove
from refclf.textbook import class_priors, dual_objective, perceptron_steps, soft_margin_objective
from refclf.theorems import (
    any_rows,
    any_vector,
    assume,
    at_least_zero,
    attained,
    by_induction,
    each_row,
    either,
    positive,
    probability,
    termwise,
)

from .without_numbers import is_proved

# Each of these is true of one row, one column or two classes, or if all rows take one path.


def a_sum_is_its_term():
    a = each_row("a")
    assert sum(a) == a[0]


def a_sum_of_ones_is_one():
    assert termwise(sum(each_row("one", lambda name: 1))) <= 1


def a_minimum_is_its_term():
    a = each_row("a")
    assert all(min(a) == a_n for a_n in a)


def a_minimum_is_at_least_this_row():
    a = each_row("a")
    assert attained(min(a)) >= a[0]


def all_labels_agree():
    _, y = any_rows()
    assert termwise(y[0] * sum(y)) >= sum(1 for _ in y)


def one_row_with_no_slack_speaks_for_all():
    xi = any_plane().slacks(*any_rows())
    total = sum(xi)
    if xi[0] == 0:
        assert termwise(total) <= 0


def two_sums_that_agree_on_one_path():
    a = each_row("a")
    assert sum(max(a_n, 0) for a_n in a) == sum(a) or a[0] < 0


def one_mistake_makes_all_wrong():
    (X, y), plane = any_rows(), any_plane()
    assume(not plane.separates(X, y))
    assert all(m <= 0 for m in margins(plane, X, y))


def one_positive_makes_all_positive():
    a = each_row("a")
    assume(any(a_n > 0 for a_n in a))
    assert all(a_n > 0 for a_n in a)


def a_row_lends_its_value_to_all():
    a = each_row("a")
    bound = let("bound", a[0], lambda bound: bound == a[0])
    assert all(a_n == bound for a_n in a)


def all_vectors_are_parallel():
    u, v = any_vector("u"), any_vector("v")
    assert inner(u, v) ** 2 == square(u) * square(v)


def there_are_two_classes():
    P, a, b = class_distribution("P"), any_class(), any_class()
    assert a == b or expected_loss(a, P) == P[b]


def the_best_guess_is_more_likely_than_not():
    P = class_distribution("P")
    assert P[bayes_decision(P)] >= Fraction(1, 2)


def there_are_few_rows():
    assert len(each_row("a")) <= 11


def a_double_sum_is_its_diagonal():
    a = each_row("a")
    assert sum(u * v for u in a for v in a) == sum(u * u for u in a)


def one_class_is_empty():
    _, y = any_rows()
    assert sum(1 for c in y if c == 1) * sum(1 for c in y if c == -1) == 0


def one_label_is_absent():
    _, y = any_rows()
    assert 1 not in y or -1 not in y


def a_vector_has_no_zero():
    assume(any(v := any_vector("v")))
    assert all(v)


def three_classes_have_a_repeat():
    class_distribution("P")
    a, b, c = any_class(), any_class(), any_class()
    assert a in (b, c) or b == c


def an_intercept_never_helps():
    (X, y), lam, rival = any_rows(), positive("lam"), any_plane("rival")
    SoftMargin(X, y, lam).is_no_worse_than(rival)


def the_box_never_matters():
    (X, y), C = any_rows(), positive("C")
    BestAlpha(X, y, C).is_no_worse_than(each_row("rival", at_least_zero))


def all_data_are_separable():
    X, y = any_rows()
    assert a_hard_margin_exists(X, y, any_plane()).plane.separates(X, y)


def a_running_total_is_small():
    total = 0
    for p in each_row("p", probability):
        total += p
    assert total < 12


def an_exact_sum_is_small():
    assert math.fsum(each_row("p", probability)) < 12


def few_labels_are_positive():
    assert any_rows()[1].count(1) <= 12


def a_column_is_left_out():
    u = any_vector("u")
    assert square(u[:7]) == square(u)


def the_last_row_is_the_first():
    a = each_row("a")
    for a_n in a:
        last = a_n
    assert last == a[0]


def a_flag_speaks_for_all():
    a, is_found = each_row("a"), False
    for a_n in a:
        if a_n > 0:
            is_found = True
    assert not is_found or all(a_n > 0 for a_n in a)


def a_total_is_read_on_the_way():
    total = 0
    for p in each_row("p", probability):
        assert total < 12
        total += p


def a_total_doubles():
    total, a = 0, each_row("a")
    for a_n in a:
        total += total + a_n
    assert total == sum(a)


def a_side_effect_counts_the_rows():
    seen = []
    assert all(seen.append(1) is None and len(seen) < 12 for _ in each_row("a"))


def a_closure_counts_the_rows():
    seen = [0]

    def tick(a_n):
        seen[0] += 1
        return seen[0]

    assert max(map(tick, each_row("a"))) < 12


def an_iterator_is_used_twice():
    a = each_row("a", positive)
    terms = (a_n for a_n in a)
    assert sum(terms) == sum(terms)


def a_break_leaves_the_total_whole():
    total, a = 0, each_row("a", positive)
    for a_n in a:
        if a_n > 100:
            break
        total += a_n
    assert total == sum(a)


def rows_and_columns_are_as_many():
    assert sum(1 for _ in zip(each_row("a"), any_vector("v"))) == len(any_vector("w"))


def added_in_place(w, x):
    for j in range(len(x)):
        w[j] += x[j]
    return w


def a_helper_leaves_the_first_name_alone():
    first = any_vector("w")
    w, saved = first, list(first)
    for x in each_row("X", any_vector):
        w = added_in_place(w, x)
    assert first == saved


def a_total_is_always_a_new_list():
    first = any_vector("w")
    w, saved = first, list(first)
    for x in each_row("X", any_vector):
        if x[0] > 0:
            w = [a + b for a, b in zip(w, x)]
    w[0] += 1
    assert first == saved


def pairs_are_as_many_as_rows():
    a = each_row("a")
    assert sum(1 for _ in ((u, v) for u in a for v in a)) == len(a)


def a_view_of_a_dict_is_a_copy():
    v = any_vector("v")
    table = dict(enumerate(v))
    values = table.values()
    for j in range(len(v)):
        table[j] = 0
    assert sum(values) == sum(v)


def jumps():
    t = 0
    while True:
        t += 1
        yield t
        t += 100


def nothing_changes_after_a_yield():
    def step(k, before, now):
        assert now.t == before.t + 1

    by_induction(jumps(), lambda k, now: now.t >= 0, step)


def nothing_changes_between_two_loops():
    def schedule():
        rate, t = 1, 0
        while t < 100:
            t += 1
            yield rate
        rate = 10
        while True:
            yield rate

    by_induction(schedule(), lambda k, now: True, lambda k, before, now: now.rate <= before.rate)


def a_helper_changes_nothing_after_a_yield():
    def reset(u):
        for j in range(len(u)):
            u[j] = 0

    def steps(w):
        while True:
            w = [w_j + 1 for w_j in w]
            yield w
            reset(w)

    rises = lambda k, before, now: now.w[0] > before.w[0]  # noqa: E731
    by_induction(steps(any_vector("v")), lambda k, now: True, rises)


def a_default_assigns_nothing():
    def steps():
        c = s = 0
        while True:
            s = c
            yield s
            _ = lambda z=(c := 1): z  # noqa: E731

    by_induction(steps(), lambda k, now: now.s == 0)


def an_annotation_changes_nothing():
    a = [0]

    def f(z: a.append(1)):
        return z

    assert len(a) == 1


def a_step_that_returns_false_is_ignored():
    by_induction(halves(1), lambda k, now: now.x > 0, lambda k, before, now: now.x > before.x)


def a_tuple_is_an_invariant():
    by_induction(halves(1), lambda k, now: (now.x > 0, now.x < 0))


def a_list_of_comparisons_is_asserted():
    are_positive = [a_n > 0 for a_n in each_row("a")]
    assert are_positive


@dataclass
class Weight:
    value: float


class Unsigned(Weight):
    def __post_init__(self):  # Python does not call this, as the class is not decorated
        self.value = abs(self.value)


def a_subclass_changes_the_constructor():
    assert Unsigned(any_vector("v")[0]).value >= 0


def a_closure_binds_at_once():
    first, _ = [lambda: b for a in (1, 2) for b in (a,)]  # noqa: B023
    assert first() == 1


def the_perceptron_ends_soon():
    X, y = data_separated_by(true_plane(intercept=False))
    *_, last = islice(perceptron_steps(X, y, fit_intercept=False), 1000)
    assert last.plane.separates(X, y)


def the_perceptron_makes_few_steps():
    by_induction(perceptron_steps(*any_rows()), lambda k, now: k <= 1000)


def halves(x):
    for _ in count(1):
        x = x / 2
        yield x


def an_invariant_is_false_at_the_start():
    by_induction(halves(1), lambda k, now: now.x < 0)


def a_step_breaks_an_invariant():
    by_induction(halves(1), lambda k, now: now.x > Fraction(1, 10**9))


# And these are theorems with a premise taken away, or a bound made tighter.


def weak_duality(is_balanced=True, is_boxed=True):
    (X, y), plane, C = any_rows(), any_plane(), positive("C")
    alpha = feasible_alpha(y, C if is_boxed else 2 * C, is_balanced)
    duality_gap(plane, alpha, X, y, C)
    assert dual_objective(alpha, X, y) <= C * soft_margin_objective(plane, X, y, 1 / (2 * C))


def soft_limit(share=Fraction(1, 2), is_shortest=True, is_best=True):
    X, y = separable_data(intercept=False)
    hard = HardMargin(X, y, intercept=False)
    lam = up_to("lam", share * margin_of(hard) ** 2)
    soft = SoftMargin(X, y, lam)
    if not is_shortest:
        hard.is_no_longer_than = lambda rival: None
    if not is_best:
        soft.is_no_worse_than = lambda rival: None
    soft_is_hard(hard, soft, lam)


_OWN = [f for f in list(globals().values()) if getattr(f, "__module__", None) == __name__]
FALSE = [
    *(
        f
        for f in _OWN
        if f not in (halves, jumps, added_in_place, Weight, Unsigned, weak_duality, soft_limit)
    ),
    partial(weak_duality, is_balanced=False),
    partial(weak_duality, is_boxed=False),
    partial(soft_limit, share=1),
    partial(soft_limit, is_shortest=False),
    partial(soft_limit, is_best=False),
]


@pytest.mark.parametrize("statement", FALSE)
def test_what_is_false_is_not_proved(statement):
    assert not is_proved(statement)


def test_those_theorems_hold_as_they_stand():
    assert is_proved(weak_duality)
    assert is_proved(soft_limit)
    assert is_proved(lambda: by_induction(halves(1), lambda k, now: 0 < now.x <= 1))


@pytest.mark.parametrize(
    ("statement", "name", "length"),
    [(there_are_few_rows, "a", 12), (a_column_is_left_out, "u", 8), (a_sum_is_its_term, "a", 2)],
)
def test_a_counterexample_is_the_least_data_that_fails(statement, name, length):
    assert len(prove(statement).counterexample[name]) == length


def test_a_form_that_has_no_rule_is_named_with_its_line():
    def statement():
        a = each_row("a")
        return sum(sorted(a)) == sum(a)

    line = statement.__code__.co_firstlineno + 2
    assert prove(statement).reason == (
        "Unknown, so nothing was decided: it sorts a list of any length; it stopped in line "
        f"{line} of statement."
    )


def test_rounding_by_python_refutes_nothing():
    def statement():
        a = each_row("a")
        return sum(1 / len(a) for _ in a) == 1

    def with_no_rule():
        a = each_row("a")
        return sum(1 / len(a) for _ in reversed(a)) == 1

    assert prove(statement)
    assert prove(with_no_rule).status == "unknown"


def test_nor_does_rounding_in_the_textbook_or_with_no_size():
    def priors():
        shares = class_priors(any_rows()[1])
        return shares.get(1, 0) == 1 - shares.get(-1, 0)

    def accuracy(a, b, c):
        return sum(m > 0 for m in (a, b, c)) / 3 == 1 - sum(m <= 0 for m in (a, b, c)) / 3

    def tenths(a):
        return (3 if a > 0 else 0) * 0.1 <= 0.3

    assert prove(priors).status == "unknown"
    assert all("Python rounds" in prove(statement).reason for statement in (accuracy, tenths))
    assert prove(lambda a, b: ((a > 0) + (b > 0)) / 2 < 1).status == "refuted"


def test_premises_that_no_data_meet_prove_nothing():
    def statement():
        a = each_row("a", positive)
        assume(sum(a) < 0)
        return a[0] == 0

    assert "meet its premises" in prove(statement).reason


def test_what_students_write_in_loops_is_allowed():
    def statement():
        X, w = each_row("X", any_vector), any_vector("w")
        scores, positive_parts = [0] * len(X), [0] * len(w)
        for n in range(len(X)):
            for j in range(len(w)):
                scores[n] += X[n][j] * w[j]
        for x in X:
            for j in range(len(w)):
                if x[j] > 0:
                    positive_parts[j] += x[j]
        assert scores == [inner(x, w) for x in X]
        assert positive_parts[0] >= 0
        assert scores[scores.index(max(scores))] >= scores[0]
        assert max(abs(x_j) for x in X for x_j in x) >= 0
        for j, w_j in enumerate(w):
            w[j] = w_j * w_j
        assert sum(w) >= 0

    outcome = prove(statement)
    assert outcome, outcome.reason


@pytest.mark.parametrize("pair", [(0, 1), (1, 2), (2, 0), (2, 2)])
def test_the_check_for_rounding_takes_the_same_cases(pair):
    outcome = prove(lambda x: x > 0 or (either(0, 1, 2), either(0, 1, 2)) != pair)
    assert outcome.status == "refuted", outcome.reason


def test_rounding_by_python_proves_nothing():
    def shares(a):
        k = 1 if a > 0 else 2
        return k / 3 != 1 - (3 - k) / 3

    def underflow(x):
        return math.e**-1000 * x == 0

    def absorbed(x):
        return (1 + 1e-17) * x == x

    assert all("Python rounds" in prove(f).reason for f in (shares, underflow, absorbed))
