import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_wheel_has_every_file_and_works_from_another_folder(tmp_path):
    source, site, work = (tmp_path / name for name in ("source", "site", "work"))
    for folder in ("src", "conf"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        path.relative_to(source).as_posix().replace("src/", "", 1)
        for path in source.glob("*/**/*")
        if path.is_file()
    }
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name.removeprefix("plyground/") for name in wheel.namelist()} >= expected
        wheel.extractall(site)
    work.mkdir()
    program = "import plyground.commands.main as m; print(m.__file__); m.main()"
    words = ["arena", "engine@candidate=azul_random", "engine@baseline=azul_random", "pairs=2"]
    command = [sys.executable, "-c", program, *words, "logger=csv", "workers=1"]
    output = subprocess.check_output(command, cwd=work, env=os.environ | {"PYTHONPATH": str(site)})
    assert output.decode().startswith(str(site))
    assert list(work.glob("outputs/*/report.html"))
