import pytest
from playwright.sync_api import expect

from reviewer.domain import Decision, Reason, Verdict
from tests.support.repos import Repo
from tests.ui.reviews import add_review

pytestmark = pytest.mark.browser

CODE = "def total(prices):\n    return sum(price)\n"
DIFF = "--- /dev/null\n+++ b/cart.py\n@@ -0,0 +1,2 @@\n+def total(prices):\n+    return sum(price)\n"


def submit(page):
    page.get_by_role("button", name="Review", exact=True).click()


def expect_the_bug(page, store, title):
    expect(page.locator(".toolbar h1")).to_have_text(title)
    expect(page.locator(".row.claimed")).to_have_text("    return sum(price)")
    expect(page.locator(".card")).to_contain_text("ruff F821")
    assert [summary.title for summary in store.summaries()] == [title]


def test_an_empty_app_leads_to_a_review_of_a_pasted_diff(page, app, store):
    page.goto(f"{app.url}/metrics")
    expect(page.locator(".empty")).to_contain_text("Start a new review")
    page.get_by_role("link", name="Reviews").click()
    page.get_by_role("link", name="Start a new review").click()

    page.get_by_role("textbox", name="Diff").fill("no diff")
    submit(page)
    expect(page.locator(".problem")).to_contain_text("Pasted diff")
    expect(page.get_by_role("textbox", name="Diff")).to_have_value("no diff")
    page.get_by_role("textbox", name="Diff").fill(DIFF.rstrip())
    submit(page)
    expect_the_bug(page, store, "Pasted diff")


def test_an_uploaded_diff(page, app, store):
    page.goto(f"{app.url}/new")
    page.get_by_role("tab", name="Upload a diff").click()
    submit(page)
    expect(page.locator(".problem")).to_have_text("Choose a file first.")
    upload = {"name": "**cart**.diff", "mimeType": "text/plain", "buffer": DIFF.encode("utf-16")}
    with page.expect_response("**/upload_file/**"):
        page.locator("input[type=file]").set_input_files(upload)
    submit(page)
    expect_the_bug(page, store, "**cart**.diff")


def test_a_range_of_a_local_repository(page, app, store, tmp_path):
    repo = Repo(tmp_path / "shop")
    repo.commit({"README": "A shop\n"})
    repo.commit({"cart.py": CODE}, "Add up the cart")
    page.goto(f"{app.url}/new")
    page.get_by_role("tab", name="Local repository").click()
    for folder, revision, problem in [(tmp_path / "gone", "", "no folder"), (repo.path, "nope", "not a commit")]:
        page.get_by_label("Repository folder").fill(str(folder))
        page.get_by_label("Commit or range").fill(revision)
        submit(page)
        expect(page.locator(".problem")).to_contain_text(problem)
    page.get_by_label("Commit or range").fill("HEAD~1..HEAD")
    submit(page)
    expect_the_bug(page, store, "Add up the cart")


def test_the_inbox_and_the_metrics_count_verdicts(page, app, store):
    review = add_review(store, 5, "The oldest")
    for number in range(25):
        add_review(store, 0, f"Change {number}")
    choices = [(Decision.ACCEPT, None)] * 3 + [(Decision.REJECT, Reason.FALSE)]
    store.record(
        [
            Verdict(claim_id=claim.id, revision=claim.revision, labeller=store.labeller("ana"), decision=d, reason=r)
            for claim, (d, r) in zip(review.claims, choices, strict=False)
        ]
    )
    page.goto(app.url)
    expect(page.locator("a.review")).to_have_count(25)
    page.get_by_role("button", name="Page 2").click()
    expect(page.locator("a.review")).to_have_count(1)
    expect(page.locator("a.review")).to_contain_text("4 of 5 claims judged")

    page.get_by_role("link", name="Metrics").click()
    expect(page.locator(".tile .value")).to_have_text(["25.0%", "0.0%", "75.0%", "not yet"])
    expect(page.locator(".tile").first).to_contain_text("n = 4")
    expect(page.get_by_role("button", name="Deploy")).to_have_count(0)
    assert "Planted" not in page.locator(".tile").first.evaluate("tile => getComputedStyle(tile).fontFamily")
