import re
import time
from contextlib import closing

from reviewer.domain import Status
from reviewer.store import Store
from tests.support.browser import App
from tests.ui.test_server import status


def test_the_demo_opens_after_its_first_change_needs_no_login_and_repeats_no_review(tmp_path):
    app = App(tmp_path, "demo").configure('[team]\npublic_url = "https://reviews.example"').start()
    try:
        told = (tmp_path / "stderr.txt").read_text()
        assert (told.count("\n  "), "5 more changes in the background" in told) == (1, True)
        assert status(app, "/", {}) == 200
        with closing(Store(re.search("set REVIEWER_DB to (.*)", told)[1])) as store:
            patience = time.monotonic() + 180
            while store.count() < 6 and time.monotonic() < patience:
                time.sleep(0.2)
            reviews = store.summaries()
    finally:
        app.stop()
    assert len({review.title for review in reviews if review.status is Status.COMPLETE}) == 6
    assert f"  {reviews[-1].title}: " in told
    assert "Reviewing" not in app.start().stop()[1]
