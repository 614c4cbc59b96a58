"""The network under training. Shapes: N rows, F features, P parameters."""

from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ...engines.inference.cpu.simd import aligned
from ...engines.inference.network import Network
from ...errors import UserError
from ..margin import MarginModel, Task
from .kernels import LAYER, MULTIPLE, TERM, adam_step, run_rows


class Learner:
    """The same function as `Mlp`: it learns on `(x - centre) / typical`, in units of `scale`."""

    def __init__(self, model: MarginModel, task: Task, seed: int, threads: int = 1) -> None:
        self._features, self._task = model.feature_set, task
        self._sizes = [
            len(self._features),
            *model.hidden,
            self._features.buckets * (task.values + task.actions),
        ]
        widths = [self._sizes[0], *(-(-size // MULTIPLE) * MULTIPLE for size in self._sizes[1:])]
        self._shapes = [(inputs + 1, width) for inputs, width in pairwise(widths)]
        size = sum(rows * width for rows, width in self._shapes)
        self.state = np.zeros((3, size), np.float32)
        """The parameters, and Adam's two moments."""
        self.steps = 0
        self.centre = task.centre.astype(np.float32)
        self.typical = np.array(self._features.typical, np.float32)[:, None]
        self._initialise(model.parent, np.random.default_rng(seed))

        # The first layer, with the input maps folded in.
        self._first = aligned(np.zeros(self._shapes[0], np.float32))
        self._later = [aligned(matrix) for matrix in self._matrices(self.state[0])[1:]]
        self._transposed = [aligned(matrix[:-1].T) for matrix in self._later]
        self._gradients = aligned(np.zeros((threads, size), np.float32))
        self._memory: list[np.ndarray] = []
        self._layers = [self._workspace(gradient) for gradient in self._gradients]
        self._pool = ThreadPoolExecutor(max(1, threads - 1))

    def _matrices(self, flat: np.ndarray) -> list[np.ndarray]:
        ends = pairwise(accumulate((rows * width for rows, width in self._shapes), initial=0))
        return [flat[a:b].reshape(shape) for (a, b), shape in zip(ends, self._shapes, strict=True)]

    def by_name(self, flat: np.ndarray) -> dict[str, np.ndarray]:
        """Views of one row of `state`, with the names and shapes of `Mlp`'s parameters."""
        views = {}
        layers = zip(self._matrices(flat), pairwise(self._sizes), strict=True)
        for index, (matrix, (inputs, outputs)) in enumerate(layers):
            views[f"layers.{index}.weight"] = matrix[:inputs, :outputs].T
            views[f"layers.{index}.bias"] = matrix[-1, :outputs]
        return views

    def _initialise(self, parent: Network | None, rng: np.random.Generator) -> None:
        matrices = self._matrices(self.state[0])
        for index, (inputs, outputs) in enumerate(pairwise(self._sizes)):
            if parent:
                values = np.vstack([parent.weights[index].T, parent.biases[index]])
            else:  # as torch.nn.Linear begins
                values = rng.uniform(-1, 1, (inputs + 1, outputs)) / np.sqrt(inputs)
            matrices[index][[*range(inputs), -1], :outputs] = values
        if parent:
            matrices[0][-1] += self.centre @ matrices[0][:-1]
            matrices[0][:-1] *= self.typical
            matrices[-1] *= parent.scale / self._task.scale

    def _workspace(self, gradient: np.ndarray) -> np.ndarray:
        layers = np.zeros(len(self._shapes), LAYER)
        layers["weights"] = [matrix.ctypes.data for matrix in (self._first, *self._later)]
        layers["transposed"][1:] = [matrix.ctypes.data for matrix in self._transposed]
        layers["gradient"] = [matrix.ctypes.data for matrix in self._matrices(gradient)]
        for layer, (rows, width) in zip(layers, self._shapes, strict=True):
            layer["inputs"], layer["width"] = rows - 1, width
            for name in ("terms", "sums", "slopes"):
                self._memory.append(aligned(np.zeros(max(rows, width) + 1, TERM)))
                layer[name] = self._memory[-1].ctypes.data
        return layers

    def _prepare(self) -> None:
        first, *later = self._matrices(self.state[0])
        np.divide(first[:-1], self.typical, out=self._first[:-1])
        self._first[-1] = first[-1] - np.einsum("f,fo", self.centre, self._first[:-1])
        for matrix, copy, transposed in zip(later, self._later, self._transposed, strict=True):
            copy[:], transposed[:] = matrix, matrix[:-1].T

    def values_and_losses(
        self,
        rows: np.ndarray,
        targets: np.ndarray,
        policies: np.ndarray | None = None,
        learns: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's first value in points and its loss, with the rows shared among the threads."""
        self._prepare()
        scale, policy_weight = self._task.scale, self._task.policy_weight
        targets = targets.reshape(len(rows), self._task.values)
        rows, scaled = np.require(rows, requirements=["C", "W"]), targets / np.float32(scale)
        shares = np.asarray(np.empty((len(rows), 0)) if policies is None else policies, np.float32)
        bucket = self._features.bucket
        buckets = np.zeros(len(rows), np.uint8) if bucket is None else rows[:, bucket].copy()
        if buckets.max() >= self._features.buckets:  # compiled code checks no bounds
            raise UserError(f"the bucket feature is {buckets.max()} in the data, above its limit")
        weights = (scale**2 / targets.size, policy_weight / len(rows)) if learns else (0.0, 0.0)
        out = np.zeros((len(rows), self._task.values + 1), np.float32)
        size = -(-len(rows) // len(self._layers))

        def work(thread: int) -> None:
            part, layers = slice(thread * size, (thread + 1) * size), self._layers[thread]
            self._gradients[thread] = 0
            run_rows(
                layers,
                rows[part],
                buckets[part],
                scaled[part],
                shares[part],
                scale,
                weights,
                out[part],
            )

        others = [self._pool.submit(work, thread) for thread in range(1, len(self._layers))]
        work(0)
        for other in others:
            other.result()
        values = out[:, :-1] * np.float32(scale)
        errors = np.square(values - targets).mean(axis=1)
        return values[:, 0], errors + np.float32(policy_weight) * out[:, -1]

    def loss_and_gradient(
        self, rows: np.ndarray, targets: np.ndarray, policies: np.ndarray | None = None
    ) -> tuple[float, np.ndarray]:
        """The mean loss, as `MarginModule` has it, and its gradient [P] by `state[0]`."""
        _, losses = self.values_and_losses(rows, targets, policies, learns=True)
        gradient = self._gradients.sum(axis=0)
        first = self._matrices(gradient)[0]
        first[:-1] -= self.centre[:, None] * first[-1]
        first[:-1] /= self.typical
        return float(losses.mean()), gradient

    def learn(
        self,
        rows: np.ndarray,
        targets: np.ndarray,
        lr: float,
        decay: float,
        policies: np.ndarray | None = None,
    ) -> float:
        """One step on a batch, and its loss beforehand."""
        loss, gradient = self.loss_and_gradient(rows, targets, policies)
        self.steps += 1
        adam_step(self.state, gradient, self.steps, float(lr), float(decay))
        return loss

    def export(self, training: dict[str, Any] | None = None) -> Network:
        self._prepare()
        layers = list(zip((self._first, *self._later), pairwise(self._sizes), strict=True))
        return Network.of(
            self._features,
            weights=tuple(matrix[:i, :o].T.copy() for matrix, (i, o) in layers),
            biases=tuple(matrix[-1, :o].copy() for matrix, (_, o) in layers),
            scale=self._task.scale,
            head=self._task.heads[0],
            extra_heads=self._task.heads[1:],
            training=training or {},
        )
