"""Steps on the review page."""

from urllib.parse import urlencode

from playwright.sync_api import expect


def visit(page, app, review, name="ana", **query):
    page.goto(f"{app.url}/?{urlencode({'review': review.id, 'as': name, **query})}")
    expect(page.locator(".toolbar")).to_be_visible()


def saved(page):
    expect(page.locator(".saving")).to_have_text("All saved")


def current(page):
    return page.locator('.card[aria-current="true"]')


def finish(page):
    page.keyboard.press("Shift+Enter")
    expect(page.locator("dialog a.primary")).to_be_focused()


def is_drawn(page):
    """Whether, right now, the current card is wholly on the screen and no line there is missing."""
    return page.evaluate("""() => {
        const root = [...document.querySelectorAll(".stBidiComponent *")].find((node) => node.shadowRoot).shadowRoot;
        const card = root.querySelector('.card[aria-current="true"]').getBoundingClientRect();
        const isSeen = ({ top, bottom }) => bottom > 0 && top < innerHeight;
        const files = [...root.querySelectorAll(".file")].filter((file) => isSeen(file.getBoundingClientRect()));
        const asleep = files.flatMap((file) => [...file.querySelectorAll(".block[hidden]")]);
        const isMissing = asleep.some((block) => isSeen(block.getBoundingClientRect()));
        return card.height > 0 && card.top >= 0 && card.bottom <= innerHeight && !isMissing;
    }""")
