"""Running a statement from its syntax tree. A kind of node that has no method here is refused."""

from __future__ import annotations

import ast
import dataclasses
import inspect
import math
import operator
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from types import FunctionType, MethodType
from typing import cast

from ..core.reals import Line, current
from ..core.stand_ins import stand_in_for
from ..words import either
from .expressions import Evaluator, Form, Spread, Value, item_of, operate, set_attribute, store
from .families import Family, Items, Opaque, check_own, opened, own
from .forms import FORMS, MATH_FORMS, STARRED_FORMS, TEXTBOOK_FORMS, as_list, truth_of
from .loops import Exit, loop_over
from .objects import admitted, is_generated, is_named_tuple, is_numpy_function, is_plain_class
from .quantifiers import refuse
from .scopes import Scope, Unread, assigned_in, has_effects_in_signature, own_nodes
from .source import Definition, tree_of

_PACKAGE = __name__.rsplit(".", 3)[0]
_WORDS = f"{_PACKAGE}.theorems.words", f"{_PACKAGE}.theorems.sized_words"
# These have no effect but their result, and Python refuses to give them a list of any length.
_HARMLESS = (
    *(abs, bool, int, float, pow, callable, Fraction, math.comb, math.factorial),
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.neg),
)


class Raised(Exception):
    """The statement has come to a `raise`."""


class Function(Opaque):
    """One that is interpreted, with the variables around its definition."""

    what = "a function"

    def __init__(
        self, interpreter: Interpreter, node: Definition, outer: Scope, defaults: dict[str, Value]
    ) -> None:
        self.interpreter, self.node, self.outer, self.defaults = interpreter, node, outer, defaults

    def __bool__(self) -> bool:  # type: ignore[override]
        return True

    def __call__(self, *arguments: Value, **keywords: Value) -> Value:
        return self.interpreter.call(self, arguments, keywords)

    def scope(self, arguments: Sequence[Value], keywords: dict[str, Value]) -> Scope:
        a, parameter = self.node.args, inspect.Parameter
        kinds = [
            *((p, parameter.POSITIONAL_ONLY) for p in a.posonlyargs),
            *((p, parameter.POSITIONAL_OR_KEYWORD) for p in a.args),
            *([(a.vararg, parameter.VAR_POSITIONAL)] if a.vararg else []),
            *((p, parameter.KEYWORD_ONLY) for p in a.kwonlyargs),
            *([(a.kwarg, parameter.VAR_KEYWORD)] if a.kwarg else []),
        ]
        default = self.defaults.get
        signature = inspect.Signature(
            [parameter(p.arg, kind, default=default(p.arg, parameter.empty)) for p, kind in kinds]
        )
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        scope = self.outer.inner(assigned_in(self.node))
        scope.values.update(bound.arguments)
        return scope


class Steps(Opaque):
    """A generator that has not started."""

    what = "a generator, whose loop carries state,"

    def __init__(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> None:
        self.body = cast("list[ast.stmt]", function.node.body)
        self.new_scope = partial(function.scope, arguments, keywords)


def _is_ours(scope: Scope) -> bool:
    return str(scope.function.__globals__.get("__name__")).startswith(f"{_PACKAGE}.")


def _with_unread(target: ast.expr, source: ast.expr, value: Value, scope: Scope) -> Value:
    """The value, with a mark on each new, empty list or dict that goes straight to a name."""
    if isinstance(target, ast.Tuple) and isinstance(source, ast.Tuple):
        parts = [*target.elts, *source.elts]
        if len(parts) == 2 * len(target.elts) and ast.Starred not in map(type, parts):
            return tuple(_with_unread(*p, scope) for p in zip(target.elts, source.elts, value))
    is_new = isinstance(source, (ast.List, ast.Dict))
    if isinstance(source, ast.Call) and isinstance(source.func, ast.Name) and not source.args:
        is_new = any(scope[source.func.id] is kind for kind in (list, dict))
    return Unread(value) if is_new and isinstance(target, ast.Name) and not value else value


def _only_keeps_its_arguments(function: Value) -> bool:
    return function is either or (type(function) is type and is_named_tuple(function))


class Interpreter(Evaluator):
    def call(
        self, function: Value, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        kind = type(function)
        if kind is partial:
            return self.call(
                function.func, [*function.args, *arguments], {**function.keywords, **keywords}
            )
        if kind is MethodType:
            return self.call(function.__func__, [function.__self__, *arguments], keywords)
        if any(isinstance(v, Spread) for v in arguments):
            name = "zip" if function is zip else getattr(stand_in_for(function), "__name__", "")
            if name not in STARRED_FORMS or len(arguments) > 1 or keywords:
                refuse("it uses * on a list of any length, other than in zip(*rows) or hypot(*v)")
            return STARRED_FORMS[name](arguments[0].family)
        if function is partial:  # which comes back here when it is called
            return partial(arguments[0], *arguments[1:], **keywords)
        if native := self._native(function):
            if _only_keeps_its_arguments(function):
                return native(*arguments, **keywords)
            return native(
                *map(self._for_native, arguments),
                **{k: self._for_native(v) for k, v in keywords.items()},
            )
        if kind is FunctionType:
            return self.call(self._function_from(function), arguments, keywords)
        if kind is Function:
            return self._run(function, arguments, keywords)
        if kind is type and is_plain_class(function):
            return self._instance_of(function, arguments, keywords)
        if is_plain_class(kind) and callable(function):
            return self.call(kind.__call__, [function, *arguments], keywords)
        refuse(f"it calls {getattr(function, '__name__', 'something')}, for which there is no rule")

    def _native(self, function: Value) -> Callable[..., Value] | None:
        """What to call directly, if this is on one of the lists."""
        if isinstance(function, Form) or any(function is f for f in _HARMLESS):
            return cast(Form, function)
        if form := next((form for f, form in FORMS.items() if function is f), None):
            return form
        if stand_in := stand_in_for(function):
            return MATH_FORMS.get(stand_in.__name__, stand_in)
        if is_numpy_function(function) and function.__name__ in ("exp", "log", "sqrt", "log1p"):
            return stand_in_for(getattr(math, function.__name__))
        if type(function) is type and is_named_tuple(function):
            return function
        module = (
            function.__globals__.get("__name__")
            if type(function) is FunctionType
            else function.__module__
            if type(function) is type
            else None
        )
        return function if module in _WORDS else None

    def _for_native(self, value: Value) -> Value:
        """A function that Python is to call comes back to the interpreter."""
        if not callable(value) or isinstance(value, (Form, Function)):
            return value
        return Form(lambda *arguments, **keywords: self.call(value, arguments, keywords))

    def _function_from(self, function: FunctionType) -> Function:
        node = tree_of(function)
        names = [p.arg for p in (*node.args.posonlyargs, *node.args.args)]
        defaults = dict(zip(names[::-1], (function.__defaults__ or ())[::-1]))
        defaults.update(function.__kwdefaults__ or {})
        admitted(defaults, f"a default of {function.__name__}")
        return Function(self, node, Scope((), None, function), defaults)

    def _run(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        node, run = function.node, current()
        if any(isinstance(n, (ast.Global, ast.Nonlocal)) for n in own_nodes(node)):
            refuse("it calls a function that uses `global` or `nonlocal`")
        if any(isinstance(n, (ast.Yield, ast.YieldFrom)) for n in own_nodes(node)):
            return Steps(function, arguments, keywords)
        scope, place = function.scope(arguments, keywords), (run.line, run.is_in_line)
        if isinstance(node, ast.Lambda):
            self._note(node, scope)
            result = self.value(node.body, scope)
        else:
            result = (self.block(node.body, scope) or Exit("return")).value
        if place[0]:
            run.line, run.is_in_line = place
        return result

    def _instance_of(
        self, kind: type, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        instance: object = own(object.__new__(kind))
        initialise = inspect.getattr_static(kind, "__init__")
        maker = next(base for base in kind.__mro__ if "__init__" in vars(base))
        if dataclasses.is_dataclass(maker) and is_generated(initialise):
            bound = inspect.signature(initialise).bind(instance, *arguments, **keywords)
            names = [field.name for field in dataclasses.fields(maker)]
            if sorted(names) != sorted(list(bound.signature.parameters)[1:]):
                refuse(f"the dataclass {kind.__name__} has an InitVar, or a field with init=False")
            for name in names:
                default = bound.signature.parameters[name].default
                value = (
                    bound.arguments[name] if name in bound.arguments else admitted(default, name)
                )
                set_attribute(instance, name, value)
            if hasattr(maker, "__post_init__"):
                self.call(inspect.getattr_static(kind, "__post_init__"), [instance], {})
        elif initialise is not object.__init__ or arguments or keywords:
            self.call(initialise, [instance, *arguments], keywords)
        return instance

    def _note(self, node: ast.stmt | ast.Lambda, scope: Scope) -> None:
        run, code = current(), scope.function.__code__
        run.path.spend(1)
        run.is_in_line = not _is_ours(scope)
        if run.is_in_line:
            run.line = Line(code.co_filename, code.co_name, node.lineno)

    def of_Call(self, node: ast.Call, scope: Scope) -> Value:
        function = self.value(node.func, scope)
        given = list(node.args)
        if given and any(function is f for f in (sum, min, max)) and not given[1:]:
            if isinstance(given[0], ast.ListComp) and given[0].generators[1:]:
                given[0] = ast.GeneratorExp(given[0].elt, given[0].generators)
        arguments = self.values(given, scope)
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.value(keyword.value, scope)
            keywords.update({keyword.arg: value} if keyword.arg else value)
        if _is_ours(scope) and (
            form := next((g for f, g in TEXTBOOK_FORMS.items() if function is f), None)
        ):
            return form(*arguments)
        return self.call(function, arguments, keywords)

    def of_Lambda(self, node: Definition, scope: Scope) -> Function:
        a = node.args
        if has_effects_in_signature(node):
            refuse("it uses `:=` or `yield` in a default, or an annotation that runs code")
        pairs = [
            *zip(
                [*a.posonlyargs, *a.args][len(a.posonlyargs) + len(a.args) - len(a.defaults) :],
                a.defaults,
            ),
            *zip(a.kwonlyargs, a.kw_defaults),
        ]
        return Function(self, node, scope, {p.arg: self.value(v, scope) for p, v in pairs if v})

    # Statements

    def block(self, body: Sequence[ast.stmt], scope: Scope) -> Exit | None:
        for node in body:
            self._note(node, scope)
            method = getattr(self, f"do_{type(node).__name__}", None)
            if method is None:
                refuse(f"it uses `{ast.unparse(node).split()[0].rstrip(':')}`")
            if end := method(node, scope):
                return cast(Exit, end)
        return None

    def do_Pass(self, node: ast.Pass, scope: Scope) -> None:
        pass

    def do_Expr(self, node: ast.Expr, scope: Scope) -> None:
        self.value(node.value, scope)

    def do_Assign(self, node: ast.Assign | ast.AnnAssign, scope: Scope) -> None:
        if node.value is None:
            return
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        value = self.value(node.value, scope)
        if len(targets) == 1:
            value = _with_unread(targets[0], node.value, value, scope)
        for target in targets:
            self.assign(target, value, scope)

    do_AnnAssign = do_Assign

    def do_AugAssign(self, node: ast.AugAssign, scope: Scope) -> None:
        def updated(old: Value) -> Value:
            change = self.value(node.value, scope)
            if type(old) is not list and not isinstance(old, Family):
                return operate(node.op, old, change)
            check_own(old)
            change = (
                as_list(change) if isinstance(node.op, ast.Add) else refuse("it repeats a list")
            )
            if isinstance(change, Family) or (isinstance(old, Family) and change):
                refuse("it makes a longer list from one of any length")
            return old if isinstance(old, Family) else old.__iadd__(change)

        target = node.target
        if isinstance(target, ast.Subscript):
            owner, key = self.value(target.value, scope), self.value(target.slice, scope)
            store(owner, key, updated(item_of(owner, key)))
        elif isinstance(target, ast.Attribute):
            owner = self.value(target.value, scope)
            set_attribute(owner, target.attr, updated(self.attribute(owner, target.attr)), setattr)
        else:
            self.assign(target, updated(self.value(target, scope)), scope)

    def do_FunctionDef(self, node: ast.FunctionDef, scope: Scope) -> None:
        if node.decorator_list:
            refuse("it uses a decorator inside a function")
        scope[node.name] = self.of_Lambda(node, scope)

    def do_Import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        """The runs on numbers have imported it already."""
        for alias in node.names:
            module = sys.modules.get(getattr(node, "module", alias.name) or "")
            if module is None or getattr(node, "level", None) or "." in alias.name:
                refuse("it imports inside a function; import at the top of the file")
            value = module if isinstance(node, ast.Import) else self.attribute(module, alias.name)
            scope[alias.asname or alias.name] = value

    do_ImportFrom = do_Import

    def do_Assert(self, node: ast.Assert, scope: Scope) -> None:
        if not truth_of(self.value(node.test, scope)):
            self._note(node, scope)
            raise AssertionError

    def do_Raise(self, node: ast.Raise, scope: Scope) -> None:
        raise Raised(ast.unparse(node)[:80])

    def do_Return(self, node: ast.Return, scope: Scope) -> Exit:
        return Exit("return", node.value and self.value(node.value, scope))

    def do_Break(self, node: ast.Break, scope: Scope) -> Exit:
        return Exit("break")

    def do_Continue(self, node: ast.Continue, scope: Scope) -> Exit:
        return Exit("continue")

    def do_If(self, node: ast.If, scope: Scope) -> Exit | None:
        return self.block(node.body if self.value(node.test, scope) else node.orelse, scope)

    def do_While(self, node: ast.While, scope: Scope) -> Exit | None:
        end = None
        while (end is None or end.how == "continue") and self.value(node.test, scope):
            end = self.block(node.body, scope)
        return self.after_loop(node, end, scope)

    def do_For(self, node: ast.For, scope: Scope) -> Exit | None:
        def turn(item: Value, inner: Scope) -> Exit | None:
            self.assign(node.target, item, inner)
            return self.block(node.body, inner)

        items, end = opened(self.value(node.iter, scope)), None
        if isinstance(items, Items):
            return self.after_loop(node, loop_over(items, node, scope, turn), scope)
        for item in items:
            if (end := turn(item, scope)) and end.how != "continue":
                break
        return self.after_loop(node, end, scope)

    def after_loop(self, node: ast.For | ast.While, end: Exit | None, scope: Scope) -> Exit | None:
        if node.orelse:
            refuse("it has an `else` after a loop")
        return end if end and end.how == "return" else None
