"""Facts of analysis. The search says where to use them, and each checks its own conditions."""

from __future__ import annotations

import math
from fractions import Fraction

from .algebra import Atom, Exact, Formula, Poly, as_atom, bounds, of_atom
from .paths import AT_LEAST_ZERO, NEGATIVE, NONZERO, POSITIVE, ZERO, Path, Reason, Signs, possible

ONE = Formula(1)


def exp_rises(path: Path, x: Formula) -> None:
    """x and e^x - 1 have the same sign. So log and sqrt rise too."""
    if has_no_pole(path, x):
        y = path.exp(x) - ONE
        for a, b in (y, x), (x, y):
            path.assume(
                a,
                possible(path.simplified(b), path.facts),
                Reason("exp rises, so it has the sign of {}", (b,)),
            )


def exp_is_convex(path: Path, x: Formula) -> None:
    """e^x > 1 + x, unless x = 0. So log u <= u - 1."""
    if has_no_pole(path, x):
        signs = possible(x**2, path.facts)
        reason = Reason("exp(u) is above its tangent 1 + u, at u = {}", (x,))
        path.assume(path.exp(x) - ONE - x, signs, reason)


def enclose(path: Path, function: str, c: Exact) -> None:
    """exp, log or sqrt of a rational number lies between two decimals."""
    value = {"exp": path.exp, "log": path.log, "sqrt": path.sqrt}[function](Formula(c))
    low, high = bounds(function, c, c, 20)
    path.assume(value - Formula(low), POSITIVE, Reason("by its decimals"))
    path.assume(value - Formula(high), NEGATIVE, Reason("by its decimals"))


def compare_squares(path: Path, a: Formula, b: Formula) -> None:
    """Numbers that are not negative compare as their squares do."""
    if all(has_no_pole(path, x) and path.holds(x, AT_LEAST_ZERO) for x in (a, b)):
        signs = possible(path.simplified(a - b), path.facts)
        reason = Reason("by squaring {} and {}", (a, b, a - b))
        path.assume(_multiplied_out(a**2) - _multiplied_out(b**2), signs, reason)


def mean_value(path: Path, f: Formula, name: Atom, a: Formula, signs: Signs) -> bool:
    """f(x) - f(a) = f'(c) (x - a) for some c between a and x, so these have one sign.

    x is the real of that name. If f has no slope somewhere from a to x, let c be that place: the
    path then learns nothing more. The result is whether f'(c) (x - a) lacks the signs that were
    hoped for, which is then the path's last comparison.
    """
    x = of_atom(name)
    if name in a.names or not has_no_pole(path, a) or path.holds(x - a, ZERO):
        return False
    side = Formula(1 if path.holds(x - a, POSITIVE) else -1)
    c = of_atom(Atom.named(path.new_name("c")))
    gaps, between = (
        [(c - a) * side, (x - c) * side],
        Reason("a point between {} and {}", (a, x, x - a)),
    )
    for gap in gaps:
        path.assume(gap, AT_LEAST_ZERO, between)
    if not all(_is_smooth(path, f, name, at) for at in (c, a, x)):
        return False
    for gap in gaps:
        path.assume(gap, POSITIVE, between)
    rate = path.substituted(slope(f, name), {name: c})
    if not path.holds(rate * side, signs):
        return True
    text = "by the mean value theorem, since its slope in {} is {} at {}"
    path.assume(f - path.substituted(f, {name: a}), signs, Reason(text, (x, rate, c, x - a)))
    return False


def slope(x: Formula, name: Atom) -> Formula:
    """dx / d name, by the product rule and the chain rule."""

    def of_product(factors: list[tuple[Poly, Exact]]) -> Formula:
        total = Formula(0)
        for i, (f, k) in enumerate(factors):
            rest = Formula(k, [*factors[:i], (f, k - 1), *factors[i + 1 :]])
            total += rest * of_factor(f)
        return total

    def of_factor(f: Poly) -> Formula:
        if not (atom := as_atom(f)):
            terms = (Formula(c) * slope(Formula.of(((m, 1),)), name) for m, c in f)
            return sum(terms, Formula(0))
        if not atom.function or name not in atom.argument.names:
            return Formula(int(atom == name))
        u, own = atom.argument, of_atom(atom)
        outer = {"exp": own, "log": u**-1, "sqrt": Formula(Fraction(1, 2)) * own**-1}
        return outer[atom.function] * slope(u, name)

    return Formula(x.c) * of_product(list(x.powers)) if name in x.names else Formula(0)


def has_no_pole(path: Path, x: Formula) -> bool:
    return all(path.holds(Formula(1, [(f, 1)]), NONZERO) for f, k in x.powers if k < 0)


def _is_smooth(path: Path, x: Formula, name: Atom, at: Formula) -> bool:
    """Whether, with this value for the name, each log and root is of a positive number, and no
    denominator is zero."""
    atoms = {atom for f, _ in x.powers for m, _ in f for atom, _ in m if atom.function}
    for atom in sorted(atom for atom in atoms if name in atom.argument.names):
        if not _is_smooth(path, atom.argument, name, at):
            return False
        inside = path.substituted(atom.argument, {name: at})
        if atom.function != "exp" and not path.holds(inside, POSITIVE):
            return False
    bottom = math.prod((Formula(1, [(f, 1)]) for f, k in x.powers if k < 0), start=ONE)
    return path.holds(path.substituted(bottom, {name: at}), NONZERO)


def _multiplied_out(x: Formula) -> Formula:
    return Formula.of(x.expanded) * Formula(1, [(f, k) for f, k in x.powers if k < 0])
