"""The device for any size refuses what is false, with no help from its runs on fractions."""

from fractions import Fraction
from functools import partial
from math import inf

import pytest

from proofs.any_size import any_class, any_vector, attained, each_row, let, prove, sample, termwise
from proofs.exact import inner, margins, square
from proofs.lemmas import duality_gap, margin_of, soft_is_hard
from proofs.premises import (
    HardMargin,
    SoftMargin,
    any_plane,
    any_rows,
    best_alpha,
    class_distribution,
    feasible_alpha,
    optimum_with_multipliers,
    separable_data,
    up_to,
)
from refclf import bayes_decision, expected_loss
from refclf.textbook import dual_objective, soft_margin_objective
from refclf.theorems import assume, at_least_zero, positive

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
    P = class_distribution("P")
    assert expected_loss(0, P) == P[1]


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
    best_alpha(X, y, C, each_row("rival", at_least_zero))


def all_data_are_separable():
    X, y = any_rows()
    assert optimum_with_multipliers(X, y, inf, intercept=True)[0].separates(X, y)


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


FALSE = [
    there_are_few_rows,
    a_double_sum_is_its_diagonal,
    one_class_is_empty,
    one_label_is_absent,
    a_vector_has_no_zero,
    three_classes_have_a_repeat,
    an_intercept_never_helps,
    the_box_never_matters,
    all_data_are_separable,
    a_sum_is_its_term,
    a_sum_of_ones_is_one,
    a_minimum_is_its_term,
    a_minimum_is_at_least_this_row,
    all_labels_agree,
    one_row_with_no_slack_speaks_for_all,
    two_sums_that_agree_on_one_path,
    one_mistake_makes_all_wrong,
    one_positive_makes_all_positive,
    a_row_lends_its_value_to_all,
    all_vectors_are_parallel,
    there_are_two_classes,
    the_best_guess_is_more_likely_than_not,
    partial(weak_duality, is_balanced=False),
    partial(weak_duality, is_boxed=False),
    partial(soft_limit, share=1),
    partial(soft_limit, is_shortest=False),
    partial(soft_limit, is_best=False),
]


@pytest.mark.parametrize("statement", FALSE)
def test_what_is_false_is_refused(statement):
    with pytest.raises(AssertionError):
        prove(statement)


def test_those_theorems_hold_as_they_stand():
    prove(weak_duality)
    prove(soft_limit)


def test_only_fractions_see_a_column_that_is_left_out():
    def statement():
        u = any_vector("u")
        assert square(u[:7]) == square(u)

    prove(statement)
    with pytest.raises(AssertionError, match="p=8"):
        sample(statement)


def test_premises_that_few_sizes_meet_are_refused():
    def statement():
        a = each_row("a", at_least_zero)
        assume(len(a) == 1)
        assert a[0] >= 0

    with pytest.raises(AssertionError, match="premises met only"):
        sample(statement)
