"""`plyground export`, held to ONNX Runtime and a C compiler."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from plyground.commands.export import export
from plyground.engines.inference import heads
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.inference.features import FeatureSet
from plyground.engines.inference.net_engine import SHIPPED
from plyground.engines.inference.network import Network

PLAIN = FeatureSet("toy", "toy", tuple("abcdefg"), (1, 1, 3, 9, 255, 2, 0), (1, 1, 2, 4, 90, 1, 1))
KINDS = {
    "scalar": (PLAIN, (20,), "scalar", ()),
    "buckets": (replace(PLAIN, bucket=5), (20, 9, 5), "outcomes", (heads.policy(3),)),
    "sigmoid": (PLAIN, (8, 8), "cumulative", (heads.WIN_DRAW_LOSS,)),
}
PROGRAM = r"""
#include <stdio.h>
#include "my-net.h"

int main(void) {
    uint8_t row[MY_NET_FEATURES], before[MY_NET_FEATURES] = {0};
    my_net_accumulator updated, fresh;
    float out[MY_NET_OUTPUTS];
    my_net_refresh(&updated, before);
    while (fread(row, sizeof row, 1, stdin)) {
        for (int f = 0; f < MY_NET_FEATURES; f++) {
            my_net_change(&updated, f, row[f] - before[f]);
            before[f] = row[f];
        }
        my_net_refresh(&fresh, row);
        my_net_evaluate(&updated, out);
        if (out[0] != my_net_value(&fresh)) return 100;
        fwrite(out, sizeof out, 1, stdout);
    }
    return my_net_self_test() > 0;
}
"""


@pytest.fixture(params=[*KINDS, "int8", "shipped"])
def network(request, random_network, cli):
    if request.param == "shipped":
        made = Network.load(SHIPPED / "azul.safetensors")
    elif request.param == "int8":
        made = random_network(PLAIN, (40, 20, 9), "outcomes", int8=True)
    else:
        features, hidden, head, others = KINDS[request.param]
        made = random_network(features, hidden, head, scale=2.5, extra_heads=others)
        made = replace(made, training={"inputs": ["a */ #error", *"bcdefg"]})
    Path("net").write_bytes(made.to_bytes())
    return made


@pytest.fixture
def rows(network):
    shape = 200, len(network.limits)
    return np.random.default_rng(0).integers(0, network.limits, shape, np.uint8, endpoint=True)


def test_onnx_runtime_gives_our_values(network, rows):
    runtime = pytest.importorskip("onnxruntime")
    export(["net=net", "to=net.onnx"])
    pytest.importorskip("onnx").checker.check_model("net.onnx", full_check=True)
    session = runtime.InferenceSession("net.onnx", providers=["CPUExecutionProvider"])
    (outputs,) = session.run(["outputs"], {"features": rows})
    assert outputs == pytest.approx(network.reference(rows), rel=1e-4, abs=1e-3)


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_the_compiled_header_gives_the_engines_values(network, rows):
    export(["net=net", "to=my-net.h"])
    Path("main.c").write_text(PROGRAM)
    strict = "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"
    subprocess.run(["cc", *strict, "main.c", "-lm"], check=True)
    ran = subprocess.run(["./a.out"], input=rows.tobytes(), capture_output=True, check=True)
    outputs = np.frombuffer(ran.stdout, np.float32).reshape(len(rows), -1)
    assert outputs == pytest.approx(open_evaluator(network, "cpu")(rows), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("net=net to=net.txt", "to=net.txt must end in .onnx or .h"),
        ("net=missing to=net.h", "missing: no such network file"),
        ("to=net.h", "net must be set"),
    ],
)
def test_a_wrong_export_is_refused(capsys, words, message):
    with pytest.raises(SystemExit, match="2"):
        export(words.split())
    assert message in capsys.readouterr().err
