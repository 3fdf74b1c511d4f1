"""A generator whose loop carries state, by way of an invariant.

The invariant must hold when the loop starts. Then the loop's variables are forgotten, the invariant
is assumed, and one turn of the loop itself must keep it, and must meet it at each `yield`.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable
from types import SimpleNamespace
from typing import cast

from ..core.paths import AT_LEAST_ZERO, Impossible
from ..core.reals import Real, current
from .families import Family, Items, Position, is_number, opened, own
from .interpreter import Interpreter, Steps
from .loops import Exit, unknown_like
from .quantifiers import refuse, surviving, witness
from .scopes import Scope, Unread, Unreadable, assigned_in, changed_in, own_nodes

Invariant = Callable[[object, SimpleNamespace], object]  # of the count of steps, and the variables
Step = Callable[[object, SimpleNamespace, SimpleNamespace], object]
_FORGOTTEN = Unreadable("the loop changes, and which is neither a number nor a list of numbers")


class BrokenInvariant(AssertionError):
    """The message says when."""


def invariant_holds(result: object) -> bool:
    if result is not True and result is not False:
        refuse("the invariant must return True or False; join its parts with `and`")
    return result


def check_step(result: object) -> None:
    if result is False:
        raise BrokenInvariant("`at_each_step` returns False")
    if result is not True and result is not None:
        refuse("`at_each_step` must assert, or return True or False")


def prove_invariant(steps: Steps, invariant: Invariant, at_each_step: Step | None) -> None:
    def whole_run() -> None:
        _Induction(invariant, at_each_step, _unsteady(steps.body)).block(
            steps.body, steps.new_scope()
        )

    current().path.choose("an invariant", lambda: [len(surviving(whole_run))])


def _unsteady(body: list[ast.stmt]) -> frozenset[str]:
    """The variables that `before` leaves out, as they are seen to change after a `yield`.

    This need not be trusted, since `_check_steady` checks the rest.
    """
    nodes = [n for statement in body for n in (statement, *own_nodes(statement))]
    loops = [n for n in nodes if isinstance(n, (ast.For, ast.While)) and _yields(n)]
    later = nodes[nodes.index(loops[0]) :] if loops else []
    changes = [n for n in later if _changed_by(n)]
    blocks = [getattr(n, field, None) for n in nodes for field in ("body", "orelse")]
    leading = [
        [n for statement in block[:k] for n in (statement, *own_nodes(statement))]
        for block in blocks
        if isinstance(block, list)
        for k, last in enumerate(block)
        if isinstance(last, ast.Expr) and isinstance(last.value, ast.Yield)
    ]
    is_plain = len(leading) == sum(isinstance(n, ast.Yield) for n in nodes) == 1
    if is_plain and not any(isinstance(n, (ast.Break, ast.Continue)) for n in leading[0]):
        changes = [n for n in changes if n not in leading[0]]
    return frozenset(map(_changed_by, changes))


def _yields(node: ast.AST) -> bool:
    return any(isinstance(n, ast.Yield) for n in own_nodes(node))


def _changed_by(node: ast.AST) -> str:
    """The name that it assigns, or whose list it stores in. Empty if there is none."""
    if isinstance(node, (ast.Name, ast.Subscript)) and isinstance(node.ctx, ast.Store):
        return getattr(node if isinstance(node, ast.Name) else node.value, "id", "")
    return ""


def _shape(value: object) -> object:
    """What `unknown_like` takes for granted of a variable."""
    if isinstance(value, Position):
        return Position, value.index.kind
    if isinstance(value, Family) and value.each.type is list and value.has_numbers():
        return list, value.kind
    return is_number(value) or None


def _variables(scope: Scope) -> SimpleNamespace:
    known = {k: v for k, v in scope.values.items() if type(v) not in (Unreadable, Unread)}
    return SimpleNamespace(
        **{k: Family(v.each) if isinstance(v, Family) else v for k, v in known.items()}
    )


def _is_same(old: object, new: object) -> bool:
    if isinstance(old, Family) and isinstance(new, Family):
        return old.each is new.each
    return old is new


class _Induction(Interpreter):
    def __init__(
        self, invariant: Invariant, at_each_step: Step | None, unsteady: frozenset[str]
    ) -> None:
        self.invariant, self.at_each_step, self.unsteady = invariant, at_each_step, unsteady
        self.count = Real(0)  # of the steps so far
        self.before: dict[str, object] | None = None  # the variables at the previous step
        self.may_yield = False

    def _holds(self, scope: Scope) -> bool:
        return invariant_holds(self.invariant(self.count, _variables(scope)))

    def _check(self, scope: Scope, message: str) -> None:
        if not self._holds(scope):
            raise BrokenInvariant(message)

    def _steady(self, scope: Scope) -> dict[str, object]:
        return {k: v for k, v in vars(_variables(scope)).items() if k not in self.unsteady}

    def _check_steady(self, scope: Scope) -> None:
        """A turn's first values stand for those at the previous step, so they must be the same."""
        if self.at_each_step and self.before is not None:
            for name, value in self._steady(scope).items():
                if name not in self.before or not _is_same(self.before[name], value):
                    refuse(f"`{name}` changes after a `yield`; change it on the way to one")

    def of_Yield(self, node: ast.Yield, scope: Scope) -> None:
        if node.value:
            self.value(node.value, scope)
        if self.before is None or not self.may_yield:
            refuse("the generator yields outside its loop, or twice in one turn")
        before, self.before = SimpleNamespace(**self.before), self._steady(scope)
        self.count, self.may_yield = self.count + 1, False
        if self.at_each_step:
            check_step(self.at_each_step(self.count, before, _variables(scope)))
        self._check(scope, "a step breaks the invariant")

    def do_While(self, node: ast.While, scope: Scope) -> Exit | None:
        if not _yields(node):
            return super().do_While(node, scope)
        shapes = self._forget(node, scope)
        if not self.value(node.test, scope):
            return self.after_loop(node, None, scope)
        return self._turn(node, scope, shapes)

    def do_For(self, node: ast.For, scope: Scope) -> Exit | None:
        if not _yields(node):
            return super().do_For(node, scope)
        if (
            isinstance(call := node.iter, ast.Call)
            and self.value(call.func, scope) is itertools.count
        ):
            if call.keywords or len(call.args) != 1:
                refuse("the generator's loop is over count() with more than a start")
            first = self.value(call.args[0], scope)
            start, shapes = self.count, self._forget(node, scope)
            self.assign(node.target, first + self.count - start, scope)
            return self._turn(node, scope, shapes, self.count + 1)
        items = opened(self.value(node.iter, scope))
        if not isinstance(items, Items) or items.has_gaps:
            refuse("the generator's loop is not over the rows, over count(), or a `while`")
        shapes = self._forget(node, scope)
        if current().path.choose("is the loop over?", lambda: [False, True]):
            return self.after_loop(node, None, scope)
        self.assign(node.target, items.at(witness(items.kind)), scope)
        return self._turn(node, scope, shapes)

    def _forget(self, loop: ast.For | ast.While, scope: Scope) -> dict[str, object]:
        """Go to the start of any turn. The result is what each variable is taken to be."""
        self._check(scope, "the invariant is false when the loop starts")
        self._check_steady(scope)
        path, in_place = current().path, changed_in(loop) & scope.values.keys()
        targets = assigned_in(loop.target) if isinstance(loop, ast.For) else frozenset()
        before = {name: scope.values[name] for name in sorted(assigned_in(loop) | in_place)}
        shapes = {name: name not in targets and _shape(value) for name, value in before.items()}
        made, path.own = path.own, {}  # so that the turn can change nothing else
        own(scope)
        for name, value in before.items():
            if not shapes[name]:
                scope[name] = _FORGOTTEN
            elif isinstance(value, Position):
                scope[name] = Position(witness(value.index.kind))
            else:
                scope[name] = unknown_like(value, name)
            if name not in in_place:
                path.own.pop(id(scope.values[name]), None)
        for name in in_place:
            if id(before[name]) not in made or not isinstance(old := before[name], Family):
                refuse(f"the loop changes `{name}` in place, and it is not its own list of numbers")
            if sum(value is old for value in before.values()) > 1:
                refuse(f"the loop changes `{name}` in place, and has another name for it")
            own(old).become(None)
        earlier, self.count = self.count, cast(Real, unknown_like(0, "k"))
        path.assume((self.count - earlier).value, AT_LEAST_ZERO)
        path.assume(self.count.value, AT_LEAST_ZERO)
        if not self._holds(scope):
            path.end(Impossible())
        self.before = self._steady(scope)
        return {name: shape for name, shape in shapes.items() if shape}

    def _turn(
        self,
        loop: ast.For | ast.While,
        scope: Scope,
        shapes: dict[str, object],
        count: Real | None = None,
    ) -> Exit | None:
        self.may_yield = True
        end = self.block(loop.body, scope)
        if end and end.how != "continue":
            return self.after_loop(loop, end, scope)
        lists = [
            id(scope.values[name]) for name in shapes if isinstance(scope.values[name], Family)
        ]
        if any(_shape(scope.values[name]) != shape for name, shape in shapes.items()) or len(
            set(lists)
        ) < len(lists):
            refuse("a turn of the loop changes the kind of a variable, or gives a list two names")
        if count is not None and self.count != count:
            refuse("a turn of the loop over count() does not yield")
        self._check_steady(scope)
        self._check(scope, "a turn breaks the invariant")
        current().path.end(Impossible())  # any later turn has been covered
