"""Which module of a PyTorch model is running."""

import threading
from itertools import chain, count
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook


class ModuleStack:
    """The names are those of named_modules() of the outermost module, which itself goes by its class.

    Any other tree of modules goes by its class too, with a number if that is taken, and puts that before its own names.
    """

    def __init__(self) -> None:
        self._names: WeakKeyDictionary[torch.nn.Module, str] = WeakKeyDictionary()
        self._running: list[str] = []
        self._hooks: list[Any] = []
        self._thread = 0

    def start(self) -> None:
        self._thread = threading.get_ident()
        self._hooks = [
            register_module_forward_pre_hook(self._enter),
            register_module_forward_hook(self._leave, always_call=True),
        ]

    def stop(self) -> None:
        for hook in self._hooks:
            hook.remove()

    def current(self) -> str:
        if self._running:
            return self._running[-1]
        return "(no module)" if torch._C._current_graph_task_id() == -1 else "(backward)"

    def _enter(self, module: torch.nn.Module, _inputs: object) -> None:
        if not self._is_audited():
            return
        if module not in self._names:
            self._name_tree(module)
        self._running.append(self._names[module])

    def _name_tree(self, root: torch.nn.Module) -> None:
        taken = set(self._names.values())
        plain = ".".join([*self._running[-1:], type(root).__name__])
        own = next(name for name in chain([plain], (f"{plain}#{number}" for number in count(2))) if name not in taken)
        for name, each in root.named_modules(prefix=own if taken else ""):
            self._names.setdefault(each, name or own)

    def _is_audited(self) -> bool:
        """The hooks are global, and the audit is not. Nor must they become part of a compiled graph."""
        return not torch.compiler.is_compiling() and threading.get_ident() == self._thread

    def _leave(self, _module: torch.nn.Module, _inputs: object, _output: object) -> None:
        if self._is_audited() and self._running:
            self._running.pop()
