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
