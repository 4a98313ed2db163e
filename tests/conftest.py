import os

import pytest
from hypothesis import settings

from reviewer.store import Store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """No test sees the real user's database, settings, keys, git configuration or downloaded models."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("REVIEWER_", "OPENAI_", "AZURE_OPENAI_", "GIT_", "GITHUB_", "GITLAB_", "XDG_", "HF_HOME")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def store(tmp_path, monkeypatch):
    """An empty store, which the command line uses too."""
    monkeypatch.setenv("REVIEWER_DB", str(tmp_path / "reviewer.db"))
    opened = Store(str(tmp_path / "reviewer.db"))
    yield opened
    opened.close()
