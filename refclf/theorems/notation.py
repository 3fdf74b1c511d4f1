"""Formulas as a student would write them, in the statement's own names."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import count

from .any_size.sums import CLASS, COLUMN, ROW, Index, Node, nodes
from .core.algebra import Atom, Exact, Formula, Monomial, Poly, as_atom
from .core.paths import Signs, relation

_LETTERS = {ROW: "nmi", COLUMN: "jlh", CLASS: "cde"}
_WORDS = {"#N": "N", "#p": "p", "#K": "K"}
_LONGEST = 28  # of a sum that is written out each time
Bound = Mapping[Index, str]  # the letters of the sums that a formula is inside
_NONE: Bound = {}


class Notation:
    """It gives each index a letter, and each long sum a short name."""

    def __init__(self, abbreviates: bool = True) -> None:
        self.abbreviates = abbreviates
        self.written: dict[object, str] = {}
        self.letters: dict[Index, str] = {}
        self.abbreviations: dict[tuple[str, str], str] = {}  # by indices, and text

    def formula(self, x: Formula, bound: Bound = _NONE) -> str:
        if x.c in (1, -1) and [k for _, k in x.powers] == [1]:
            return self.poly(tuple((m, c * x.c) for m, c in x.powers[0][0]), bound)
        top = [self._factor(f, k, bound) for f, k in x.powers if k > 0]
        bottom = [self._factor(f, -k, bound) for f, k in x.powers if k < 0]
        return "-" * (x.c < 0) + _quotient(max(x.c, -x.c), top, bottom)

    def poly(self, p: Poly, bound: Bound = _NONE) -> str:
        terms = sorted(p, key=lambda term: (term[1] < 0, not term[0]))
        return joined([("-" * (c < 0) + self._monomial(m, max(c, -c), bound)) for m, c in terms])

    def condition(self, x: Formula, signs: Signs, bound: Bound = _NONE) -> str:
        """With the negative terms on the right, as in m >= 1."""
        if not x.powers:
            return f"{x.c} {relation(signs)} 0"
        if [k for _, k in x.powers] != [1]:
            if x.c < 0:
                x, signs = x * Formula(-1), frozenset(-s for s in signs)
            return f"{self.formula(x, bound)} {relation(signs)} 0"
        p = x.powers[0][0]
        side = orientation(p)
        left = tuple((m, c * side) for m, c in p if c * side > 0 and m)
        right = tuple((m, -c * side) for m, c in p if c * side < 0 or not m)
        symbol = relation(frozenset(s * side * (1 if x.c > 0 else -1) for s in signs))
        return f"{self.poly(left, bound)} {symbol} {self.poly(right, bound)}"

    def _factor(self, f: Poly, k: Exact, bound: Bound) -> str:
        if atom := as_atom(f):
            return self._monomial(((atom, k),), 1, bound)
        return f"({self.poly(f, bound)})" + (f"^{k}" if k != 1 else "")

    def _monomial(self, m: Monomial, c: Exact, bound: Bound) -> str:
        exponents = [a.argument * Formula(k) for a, k in m if a.function == "exp"]
        factors = [_raised(self._atom(a, bound), k) for a, k in m if a.function != "exp"]
        if exponents:
            factors.append(f"exp({self.formula(sum(exponents, Formula(0)), bound)})")
        return _quotient(c, factors, [])

    def _atom(self, atom: Atom, bound: Bound) -> str:
        if (key := (atom, *bound.items())) not in self.written:
            self.written[key] = self._new_atom(atom, bound)
        return self.written[key]

    def _new_atom(self, atom: Atom, bound: Bound) -> str:
        if atom.function == "about":
            return repr(float(atom.argument.c))
        if atom.function:
            text = f"{atom.function}({self.formula(atom.argument, bound)})"
            return re.sub(r"^sqrt\((\|[^| ]+\|)\^2\)$", r"\1", text)
        if not isinstance(atom, Node):
            return _name(atom)
        text = self._node(atom, bound)
        if not self.abbreviates or len(text) <= _LONGEST:
            return text
        own: dict[Index, str] = {}
        for i in sorted(_indices_shown(atom)):
            own[i] = _letter(i, set(own.values()))
        key = "".join(f"[{letter}]" for letter in own.values()), self._node(atom, own)
        name = self.abbreviations.setdefault(key, f"S{len(self.abbreviations) + 1}")
        return name + "".join(f"[{self._index(i, bound)}]" for i in own)

    def _inner_product(self, node: Node, bound: Bound) -> str | None:
        """u.v, for the sum over the columns of u[j] v[j]."""
        body, j = node.parts[0], node.bound[0]
        entries = [as_atom(f) for f, k in body.powers for _ in range(int(k))]
        vectors = [e for e in entries if isinstance(e, Node) and e.indices[-1:] == (j,)]
        if node.bound[1:] or j.kind != COLUMN or not len(vectors) == len(entries) == 2:
            return None
        if any(k < 0 for _, k in body.powers):
            return None
        u, v = (self._node(e, {**bound, j: "j"}).removesuffix("[j]") for e in vectors)
        return f"|{u}|^2" if u == v else f"{u}.{v}"

    def _node(self, node: Node, bound: Bound) -> str:
        if node.head == "#sum" and (product := self._inner_product(node, bound)):
            return product
        in_use = {self._index(i, bound) for i in sorted(_indices_shown(node))}
        indices = [self._index(i, bound) for i in node.indices]
        inner = dict(bound)
        for i in node.bound:
            inner[i] = _letter(i, {*in_use, *(inner.get(j, "") for j in node.bound if j != i)})
        parts = [self.formula(x, inner) for x in node.parts]
        over = ",".join(inner[i] for i in node.bound)
        if node.head == "#if":
            test = self.condition(node.parts[0], node.signs, bound)
            return f"({parts[1]} if {test} else {parts[2]})"
        if node.head == "#same":
            return f"[{indices[0]} = {indices[1]}]"
        if node.head == "#place":
            return indices[0]
        if node.head in ("#sum", "#min", "#count"):
            return f"{node.head[1:]}_{over}({parts[0]})"
        text = _WORDS.get(node.head) or _name(node.head.removeprefix("@"))
        text += "".join(f"({part} for each {over})" for part in parts)
        return text + "".join(f"[{i}]" for i in indices)

    def _index(self, i: Index, bound: Bound) -> str:
        if i not in bound and i not in self.letters:
            self.letters[i] = "0" if i.name == "0" else _letter(i, set(self.letters.values()))
        return bound.get(i) or self.letters[i]


def _indices_shown(node: Node) -> set[Index]:
    """Its free indices, but not those that they depend on."""
    inside = [i for part in node.parts for n in nodes(part) for i in _indices_shown(n)]
    return {*node.indices, *inside}.difference(node.bound)


def orientation(p: Poly) -> int:
    """The sign that gives p the fewer minus signs."""
    signs = [1 if c > 0 else -1 for m, c in p if m] or [1]
    return (sum(signs) > 0) - (sum(signs) < 0) or signs[0]


def _letter(i: Index, taken: set[str]) -> str:
    options = (letter + "'" * k for k in count() for letter in _LETTERS[i.kind])
    return next(letter for letter in options if letter not in taken)


def _name(text: str) -> str:
    """Without the quotes that keep x' apart from the algebra's own symbols."""
    return text[1:-1] if text[1:-1].rstrip("'").isidentifier() and text[0] in "'\"" else text


def _raised(text: str, k: Exact) -> str:
    if k != 1 and (text.endswith("^2") or ("." in text and text[-1] != ")")):
        text = f"({text})"
    return text if k == 1 else f"{text}^{k}"


def _quotient(c: Exact, top: list[str], bottom: list[str]) -> str:
    top = [str(c.numerator)] * (c.numerator != 1 or not top) + top
    bottom = [str(c.denominator)] * (c.denominator != 1) + bottom
    below = f"({' '.join(bottom)})" if bottom[1:] else "".join(bottom)
    return " ".join(top) + (f" / {below}" if below else "")


def joined(terms: list[str]) -> str:
    """The sum of terms that may start with a minus."""
    later = (f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])
    return "".join([*terms[:1], *later]) or "0"
