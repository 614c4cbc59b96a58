"""The triton back end: tunes the kernel for a network on this GPU, and launches it.

Shapes: N rows, F features, K outputs.
"""

import logging
from bisect import bisect_left
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
import torch
import triton
import triton.testing

from ....errors import RunError, UserError
from ..device import DeviceEvaluator
from ..network import Network
from .assembler import safe_assembly
from .kernel import forward
from .language import INTERPRETED
from .layout import Blocks, candidates, lay_out, shape_of

TUNED_ROWS = (2**12, 2**16, 2**19)
"""A batch takes the blocks that were fastest at the first of these sizes to hold it."""
MAX_ROWS = 2**30
"""The kernel numbers rows in int32."""
_CHECKED_ROWS = 500
_TOLERANCE = 0.02  # several times the error of float16, and far below that of any fault
_RESERVED_SHARED_BYTES = 1024  # that CUDA takes for each program
_INTERPRETED_ROWS = 512

log = logging.getLogger(__name__)


class _Plan(NamedTuple):
    blocks: Blocks
    kernel: Any  # compiled for `blocks`, or the interpreter
    slots: int  # the programs that can run at once


_tuned: dict[tuple[object, ...], list[_Plan]] = {}
"""Plans hold no weights, so self-play's many networks of one shape are tuned once."""


class TritonEvaluator(DeviceEvaluator):
    """Runs on the GPU, or under `TRITON_INTERPRET=1` on the CPU. `blocks` replaces the tuning."""

    name = "triton"

    def __init__(self, network: Network, *, blocks: Blocks | None = None) -> None:
        super().__init__(network, on_gpu=not INTERPRETED)
        # The interpreter's time goes by the number of programs, and narrow loads need few phases.
        self.shape = shape_of(network) if self.on_gpu or blocks else shape_of(network, loads=(2,))
        weights, biases = (
            tuple(torch.tensor(part, device=self.device) for part in parts)
            for parts in lay_out(network, self.shape)
        )
        self._constants = weights, biases, float(network.scale), self.shape
        if self.on_gpu:
            self._gpu = cast(Any, torch.cuda.get_device_properties(self.device))  # stubs lack some
            if (key := (self.device, self.shape, blocks)) not in _tuned:
                room = self._gpu.shared_memory_per_block_optin
                choices = candidates(self.shape, room)
                _tuned[key] = self._tune([blocks] if blocks else choices)
                torch.cuda.empty_cache()  # the tuner's 400 MB: other workers share the GPU
            self._plans = _tuned[key]
        else:
            resident = self.shape.WIDTHS[0] == self.shape.SLICE
            blocks = blocks or Blocks(_INTERPRETED_ROWS, 4, 1, resident)
            plan = _Plan(blocks, forward, slots=2 * self.shape.PHASES)
            self._plans = [plan] * len(TUNED_ROWS)

    def blocks_for(self, rows: int) -> Blocks:
        """The configuration that a batch of this size gets."""
        return self._plan_for(rows).blocks

    def forward(self, rows: torch.Tensor, out: torch.Tensor | None = None) -> torch.Tensor:
        """As in `DeviceEvaluator`, into `out` if that is given."""
        count, outputs = rows.shape[0], self.network.outputs
        if count > MAX_ROWS:
            raise UserError(f"a batch may have {MAX_ROWS} rows, not {count}")
        self._require("rows", rows, torch.uint8, count, self.shape.FEATURES)
        if out is None:
            out = torch.empty(count, outputs, dtype=torch.float32, device=self.device)
        else:
            self._require("out", out, torch.float32, count, outputs)
        if rows.data_ptr() % 16:  # a slice of a batch
            rows = rows.clone()
        if count:
            self._launch(self._plan_for(count), rows, out)
        return out

    def _require(self, name: str, given: torch.Tensor, dtype: torch.dtype, *shape: int) -> None:
        found = given.dtype, given.shape, given.device, given.is_contiguous()
        if found != (dtype, shape, self.device, True):
            raise UserError(f"{name} must be contiguous {dtype} {list(shape)} on {self.device}")

    def _plan_for(self, rows: int) -> _Plan:
        return self._plans[bisect_left(TUNED_ROWS, rows, hi=len(TUNED_ROWS) - 1)]

    def _launch(self, plan: _Plan, rows: torch.Tensor, out: torch.Tensor) -> None:
        blocks, count, phases = plan.blocks, rows.shape[0], self.shape.PHASES
        tiles = -(-count // (blocks.rows * phases))
        if blocks.resident:
            tiles = min(tiles, max(1, plan.slots // phases))
        launch = plan.kernel[tiles * phases, 1, 1]
        launch(rows, out, count, *self._constants, blocks.rows, blocks.resident)

    def _compile(self, blocks: Blocks, rows: torch.Tensor, out: torch.Tensor) -> _Plan:
        """Launching the compiled kernel itself skips Triton's dispatch, and cannot recompile."""
        arguments = rows, out, 0, *self._constants, blocks.rows, blocks.resident
        with safe_assembly(streams=not blocks.resident):
            kernel = forward[(self.shape.PHASES,)](
                *arguments, num_warps=blocks.warps, num_stages=blocks.stages, enable_fp_fusion=True
            )
        gpu, threads = self._gpu, 32 * blocks.warps
        together = min(
            gpu.regs_per_multiprocessor // (threads * 8 * -(-kernel.n_regs // 8)),
            gpu.shared_memory_per_multiprocessor
            // (kernel.metadata.shared + _RESERVED_SHARED_BYTES),
            gpu.max_threads_per_multi_processor // threads,
        )
        return _Plan(blocks, kernel, gpu.multi_processor_count * max(1, together))

    def _tune(self, choices: list[Blocks]) -> list[_Plan]:
        """The fastest plan for each of `TUNED_ROWS`. Each is first held to the reference."""
        rng, limits = np.random.default_rng(0), self.network.limits
        sample = rng.integers(0, limits, (_CHECKED_ROWS, len(limits)), np.uint8, endpoint=True)
        sample[rng.random(sample.shape) < 0.8] = 0  # or every neuron would be at an end of ReLU6
        repeats = torch.arange(TUNED_ROWS[-1], device=self.device) % _CHECKED_ROWS
        rows = torch.tensor(sample, device=self.device)[repeats]
        wanted = torch.tensor(self.network.reference(sample), dtype=torch.float32)
        wanted = wanted.to(self.device)[repeats]
        out, plans = torch.empty_like(wanted), []
        for blocks in choices:
            try:
                plan = self._compile(blocks, rows, out)
            except triton.OutOfResources as error:
                log.debug("%s does not fit: %s", blocks, error)
                continue
            self._launch(plan, rows, out.fill_(torch.nan))
            if (out - wanted).norm() <= _TOLERANCE * wanted.norm():
                plans.append(plan)
            else:
                log.warning("the Triton kernel gives wrong values with %s, left out", blocks)
        if not plans:
            raise RunError("no block size of the Triton kernel works here")

        def milliseconds(size: int, plan: _Plan) -> float:
            launch = partial(self._launch, plan, rows[:size], out)
            return triton.testing.do_bench(launch, warmup=2, rep=10, return_mode="median")

        return [min(plans, key=partial(milliseconds, size)) for size in TUNED_ROWS]
