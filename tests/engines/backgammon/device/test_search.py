"""The device search against the host's, and what it costs the host."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from torch.utils._python_dispatch import TorchDispatchMode
from triton.runtime.jit import KernelInterface

from plyground.engines.backgammon.device import choice
from plyground.engines.backgammon.device.boards import send_boards
from plyground.engines.backgammon.device.runtime import send
from plyground.engines.backgammon.device.search import DeviceSearch
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import BOARD_ONLY, HANDMADE
from plyground.engines.backgammon.game import BACKGAMMON, stacked
from plyground.engines.backgammon.search.expectimax import Filter
from plyground.engines.backgammon.search.picker import Shortlist
from plyground.engines.backgammon.search.values import EQUITY
from plyground.engines.interface import Budget
from plyground.errors import UserError


def searches(**settings):
    host = BgNet(backend="torch", search="host", **settings)
    return host.start().search, replace(host, search="device").start().search


def assert_same_moves(found, wanted):
    for column in ("jobs", "boards", "plays"):
        np.testing.assert_array_equal(getattr(found, column), getattr(wanted, column))
    np.testing.assert_allclose(found.values, wanted.values, atol=1e-5)


def test_a_thousand_turns_are_ranked_as_on_the_host(exact_net, positions):
    job = *stacked(positions), 0, Filter(always=3)
    host, device = searches(net=exact_net)
    assert_same_moves(device.moves(*job), host.moves(*job))


@pytest.mark.parametrize("skip_forced", [False, True])
def test_one_ply_with_filters(exact_net, positions, skip_forced):
    last_turns = [one for one in positions if one.board[0, 0] >= 13][:6]
    job = *stacked(positions[::90] + last_turns), 1, Filter(keep=3, margin=0.1)
    host, device = searches(net=exact_net)
    found, wanted = (one.moves(*job, skip_forced=skip_forced) for one in (device, host))
    assert_same_moves(found, wanted)
    assert 1 < len(found.jobs) / len(job[0]) < 3


def test_two_plies_with_filtered_replies(exact_net):
    boards = np.array(
        [BACKGAMMON.parse(case).board for case in ("4AMAgAgAAAAAAA", "4P8HABABAAAAAA")]
    )
    boards = np.concatenate([boards, boards[:, ::-1]])
    host, device = searches(net=exact_net, reply_keep=2, margin=0.02)
    np.testing.assert_allclose(device.values(boards, 2), host.values(boards, 2), atol=1e-5)


def test_the_picker_shortlists_as_on_the_host(exact_net, random_network, boards):
    picker = random_network(BOARD_ONLY, (32, 16), "outcomes", seed=1)
    host, device = searches(net=exact_net, picker=picker, picker_keep=3, picker_margin=0.05)
    found, wanted = (one.roll_values(boards[::80]) for one in (device, host))
    assert np.isclose(found, wanted, atol=1e-5).all(axis=2).mean() > 0.97  # but for near-ties
    host.picker = None
    assert np.isclose(found, host.roll_values(boards[::80]), atol=1e-5).all(axis=2).mean() < 0.7


def test_the_shipped_engine_agrees_within_float16s_error(positions):
    host = BgNet(ply=1, backend="cpu", search="host")
    found, wanted = (
        [one.choices[0].value for one in engine.start().analyze_many(positions[3:400:80], Budget())]
        for engine in (replace(host, search="device"), host)
    )
    np.testing.assert_allclose(found, wanted, atol=0.005)


def test_a_batch_that_is_too_large_is_split(exact_net, positions):
    doubles = [one.with_dice(1, 1) for one in positions[:300:10]]
    boards, dice = stacked(doubles + positions[:500])
    host, _ = searches(net=exact_net)
    small = DeviceSearch(exact_net, most_results=2**13)
    with Costs() as costs:
        found = small.moves(send_boards(boards), send(dice)).fetch()
    assert costs.counts["kernels"] > 24  # a whole batch takes 12
    assert_same_moves(found, host.moves(boards, dice))
    values = small.values(send_boards(boards[-14:]), 1)[:, EQUITY].cpu()
    np.testing.assert_allclose(values, host.values(boards[-14:], 1)[:, EQUITY], atol=1e-5)


class Costs(TorchDispatchMode):
    """Counts Triton's launches, torch's operations, and those of them that wait for the device."""

    WAITING = ("nonzero", "_local_scalar_dense", "masked_select", "bincount", "_unique2", "equal")

    def __enter__(self):
        self.counts, self._patch = Counter(), pytest.MonkeyPatch()
        launcher = KernelInterface.__getitem__

        def counted(kernel, grid):
            self.counts["kernels"] += 1
            return launcher(kernel, grid)

        self._patch.setattr(KernelInterface, "__getitem__", counted)
        return super().__enter__()

    def __exit__(self, *error):
        self._patch.undo()
        return super().__exit__(*error)

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        name = operation.overloadpacket.__name__
        self.counts["operations"] += 1
        self.counts["waits"] += name in self.WAITING
        return operation(*arguments, **options or {})


def test_launches_and_waits_depend_on_the_depth_and_not_on_the_batch(exact_net):
    search = DeviceSearch(exact_net, picker=(exact_net, Shortlist(2, 0.1)))
    position = BACKGAMMON.parse("4AMAgAgAAAAAAA 42")

    def costs_of(size, ply):
        boards, dice = stacked([position] * size)
        job = send_boards(boards), send(dice), ply, Filter(keep=4)
        with Costs() as costs:
            search.moves(*job, skip_forced=True)
        return costs.counts

    two_plies = costs_of(2, 2)  # first, since the tables are sent only once
    one_ply = costs_of(2, 1)
    assert costs_of(150, 1) == one_ply
    assert (one_ply["kernels"], one_ply["waits"]) == (27, 13)
    assert (two_plies["kernels"], two_plies["waits"]) == (57, 28)


@pytest.fixture
def said(caplog):
    choice._say_once.cache_clear()
    caplog.set_level("INFO", "plyground")
    return caplog


@pytest.mark.parametrize(
    ("position", "budget", "named"),
    [
        ("4HPwATDgc/ABMA:cAkFAAAAAAAA", Budget(), "the cube and the score"),
        ("4HPwATDgc/ABMA 31", Budget(nodes=300), "a budget"),
    ],
)
def test_the_host_takes_what_is_not_covered_and_says_so(exact_net, said, position, budget, named):
    host = BgNet(net=exact_net, backend="cpu", ply=1, search="host")
    job = BACKGAMMON.parse(position), budget
    assert replace(host, search="device").start().analyze(*job) == host.start().analyze(*job)
    assert f"search=device does not cover {named}" in said.text


def test_auto_keeps_to_the_host_even_with_a_gpu(exact_net, said, monkeypatch):
    monkeypatch.setattr(choice, "has_nvidia_gpu", lambda: True)
    assert BgNet(net=exact_net, backend="cpu").start().search.offload is None
    assert "search=auto chose host: search=device has not been tried on a GPU" in said.text


def test_what_the_device_cannot_run_is_refused(random_network, exact_net):
    with pytest.raises(UserError, match="outcomes or scalar head"):
        BgNet(net=random_network(HANDMADE, (16,), "cumulative"), search="device").start()
    with pytest.raises(UserError, match=r"search=device needs .* too large"):
        BgNet(net=random_network(HANDMADE, (16, 300), "outcomes"), search="device").start()
    with pytest.raises(UserError, match="search must be host with doubles=greedy"):
        BgNet(net=exact_net, search="device", doubles="greedy")
