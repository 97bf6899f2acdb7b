"""`make_template`: a function whose calls share the variables that it gets."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from highlevel import GraphKeys
from highlevel._graphs.context import eager_context
from highlevel._graphs.graph import outermost_graph
from rawops._runtime import scopes

from ._scopes import AUTO_REUSE, ByName, current_state, eager_state, variable_scope

_Function = Callable[..., Any]


class Template:
    """A function that makes its variables in its first call, and shares them in the others.

    A `train.Checkpoint` follows it to those variables, and restores them when they are made.
    """

    _on_new_state: Callable[[str], None] | None = None

    def __init__(
        self, name: str, func: _Function, now: bool, unique_name: str | None, getter: Any
    ) -> None:
        self.name = name
        self.func = func
        self.variable_scope: Any = None
        self._open = functools.partial(variable_scope, unique_name, name, custom_getter=getter)
        self._eager_store: ByName = {}
        self._has_run = False

        if now:
            with self._open(auxiliary_name_scope=False) as self.variable_scope:
                pass

    @scopes.scope
    def _in_own_scope(self) -> None:
        state = current_state()
        scopes.assign(state, "templates", (self, *state.templates))

        if state is eager_state:
            if state.store is not None and not self._has_run:
                self._eager_store = state.store  # Each call of the outer one may make this anew.
            scopes.assign(state, "store", self._eager_store)

        if self.variable_scope is None:
            self.variable_scope = scopes.include(self._open())
        else:
            reuse = self._has_run and (AUTO_REUSE if state is eager_state else True)
            scopes.include(variable_scope(self.variable_scope, reuse=reuse))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with self._in_own_scope():
            context = outermost_graph() or eager_context
            before = context._count(GraphKeys.TRAINABLE_VARIABLES)
            result = self.func(*args, **kwargs)
            if self._has_run and context._count(GraphKeys.TRAINABLE_VARIABLES) > before:
                raise ValueError(
                    f"the template {self.name} made a trainable variable after its first call: "
                    "use `get_variable`, which shares it"
                )
        self._has_run = True
        return result

    def _checkpoint_children(self) -> dict[str, object]:
        children: dict[str, object] = vars(self).setdefault("_children", {})
        return children

    def _adopt(self, path: str, child: object) -> bool:
        """Let checkpoints find a variable or a template here, if its path is in our scope."""
        name = path.removeprefix(self.variable_scope_name or "")
        if name != path:
            self._checkpoint_children()[name] = child
            if self._on_new_state:
                self._on_new_state(name)
        return name != path

    def _collection(self, name: str) -> list[Any]:
        return self.variable_scope.get_collection(name) if self.variable_scope else []

    @property
    def global_variables(self) -> list[Any]:
        """The global variables that it has made."""
        return self._collection(GraphKeys.GLOBAL_VARIABLES)

    @property
    def local_variables(self) -> list[Any]:
        """The local variables that it has made."""
        return self._collection(GraphKeys.LOCAL_VARIABLES)

    @property
    def trainable_variables(self) -> list[Any]:
        """The trainable variables that it has made."""
        return self._collection(GraphKeys.TRAINABLE_VARIABLES)

    @property
    def variables(self) -> list[Any]:
        """All the variables that it has made."""
        return self.global_variables + self.local_variables

    @property
    def non_trainable_variables(self) -> list[Any]:
        """The global variables that it has made and that are not trainable."""
        return [variable for variable in self.global_variables if not variable.trainable]

    weights = variables
    trainable_weights = trainable_variables
    non_trainable_weights = non_trainable_variables

    @property
    def var_scope(self) -> Any:
        """The same as `variable_scope`."""
        return self.variable_scope

    @property
    def variable_scope_name(self) -> str | None:
        """The prefix of its variables' names, once it has a scope."""
        return self.variable_scope._full_name("") if self.variable_scope else None


def make_template(
    name_: str,
    func_: _Function,
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: _Function | None = None,
    **kwargs: Any,
) -> Template:
    """Wrap a function so that all its calls share the variables that it gets. `kwargs` go to it."""
    if name_ is None:
        raise ValueError("a template needs a name")

    func = functools.partial(func_, **kwargs) if kwargs else func_
    return Template(name_, func, create_scope_now_, unique_name_, custom_getter_)
