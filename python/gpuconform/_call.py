"""A call of an op, with its operands on the host."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gpuconform._case import Array, Csr


@dataclass
class Call:
    op: str
    operands: dict[str, Any]  # an Array or a Csr, by name; "actual" and "old" are among them
    keys: dict[str, Any]

    def dense(self, name: str) -> Array:
        operand: Array | Csr = self.operands[name]
        if isinstance(operand, Csr):
            raise ValueError(f"{name}: {self.op} takes it dense, and it is sparse")
        return operand

    def expect_shape(self, name: str, *shapes: tuple[int, ...]) -> None:
        if (shape := self.dense(name).shape) not in shapes:
            raise ValueError(f"{name}: its shape is {shape}, but the other operands make it {shapes[0]}")

    def expect_axes(self, name: str, fewest: int) -> None:
        if self.dense(name).ndim < fewest:
            raise ValueError(f"{name}: its shape is {self.dense(name).shape}, but it needs {fewest} or more axes")

    def broadcast(self, name: str, shape: tuple[int, ...]) -> None:
        if name not in self.operands:
            return
        given = self.dense(name)
        try:
            self.operands[name] = np.broadcast_to(given, shape)
        except ValueError:
            raise ValueError(f"{name}: its shape is {given.shape}, which does not broadcast to {shape}") from None

    def reshape(self, name: str, shape: tuple[int, ...]) -> None:
        if name in self.operands:
            self.operands[name] = self.dense(name).reshape(shape)

    def common_shape(self, **shapes: tuple[int, ...]) -> tuple[int, ...]:
        try:
            return np.broadcast_shapes(*shapes.values())
        except ValueError:
            given = " and ".join(f"{name} {self.dense(name).shape}" for name in shapes)
            raise ValueError(f"{list(shapes)[-1]}: the shapes of {given} do not broadcast") from None
