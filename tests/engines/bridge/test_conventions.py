import re
import sys
from pathlib import Path

import pytest

from plyground.engines.bridge import conventions as folder
from plyground.engines.bridge.natural import NaturalBidder
from plyground.errors import UserError

PAGE = Path(__file__).parents[3] / "docs/bridge-conventions.md"


@pytest.fixture
def new_file(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "__path__", [*folder.__path__, str(tmp_path)])
    folder.conventions.cache_clear()
    yield tmp_path / "michaels.py"
    folder.conventions.cache_clear()
    sys.modules.pop(f"{folder.__name__}.michaels", None)


def test_the_convention_in_the_docs_needs_only_its_file(new_file, cli):
    new_file.write_text(re.search(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)[1])
    done = cli("arena", "arena=bidding", "+candidate.knobs.michaels=true", "boards=8", "seed=1")
    metrics = done.report["metrics"]
    assert metrics["kept_rate"]["value"] < 0.01
    assert metrics["fired_rate"]["value"] > 0.5


def test_a_file_that_defines_no_convention_is_named(new_file):
    new_file.write_text("")
    with pytest.raises(UserError, match=r"michaels\.py must define CONVENTION"):
        NaturalBidder()
