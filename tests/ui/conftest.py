from contextlib import closing

import pytest
from playwright.sync_api import expect

from reviewer.store import Store
from tests.support.browser import App, chromium

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Started in a folder whose Streamlit configuration would move every page and change its font."""
    folder = tmp_path_factory.mktemp("app")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "config.toml").write_text(
        '[server]\nbaseUrlPath = "moved"\n[theme]\nfont = "Planted"\n[client]\ntoolbarMode = "developer"\n'
    )
    app = App(folder).start()
    yield app
    assert app.stop()[1] == ""


@pytest.fixture
def store(app):
    """The app's database, with no reviews in it."""
    with closing(Store(app.db)) as store:
        for summary in store.summaries():
            store.delete(summary.id)
        yield store


@pytest.fixture(scope="module")
def context(browser):
    """Shared, so that Streamlit's scripts are fetched once."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_MS)
    return context


@pytest.fixture
def page(context, app):
    """Whatever a test does, no script may fail and nothing may be asked of another host."""
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith((f"{app.url}/", "blob:", "data:")) or faults.append(r.url))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    for tab in context.pages:
        tab.close()
    assert faults == []
