import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PLACES = {"reviewer": "reviewer", "ui": "reviewer/ui", "data": "reviewer/data"}


def test_the_wheel_holds_every_file_inside_the_one_package(tmp_path):
    for folder in PLACES:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    expected = {
        f"{place}/{path.relative_to(tmp_path / folder).as_posix()}"
        for folder, place in PLACES.items()
        for path in (tmp_path / folder).rglob("*")
        if path.is_file()
    }
    build = "import setuptools.build_meta as backend; backend.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
