"""Which module of a PyTorch model is running."""

import threading
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook


class ModuleStack:
    """The names are those of named_modules() of the outermost module, which itself goes by its class."""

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
        if threading.get_ident() != self._thread:  # the hooks are global, and the audit is not
            return
        if module not in self._names:
            prefix = f"{self._running[-1]}.{type(module).__name__}" if self._running else ""
            for name, each in module.named_modules(prefix=prefix):
                self._names.setdefault(each, name or type(module).__name__)
        self._running.append(self._names[module])

    def _leave(self, _module: torch.nn.Module, _inputs: object, _output: object) -> None:
        if threading.get_ident() == self._thread and self._running:
            self._running.pop()
