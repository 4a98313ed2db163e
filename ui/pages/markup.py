"""HTML in which text stays text.

Streamlit reads Markdown in labels, captions and alerts, and fetches the images. Whatever we did not write goes here.
"""

from urllib.parse import urlencode
from xml.etree.ElementTree import Element, tostring

import streamlit as st

from reviewer.domain import printable

from ..visit import Viewer


def tag(spec: str, *children: Element | str, **attributes: str) -> Element:
    """`spec` is a name and its classes, as in "p.muted"."""
    name, *classes = spec.split(".")
    element = Element(name, attributes | ({"class": " ".join(classes)} if classes else {}))
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + printable(child)
        else:
            element.text = (element.text or "") + printable(child)
    return element


def link(spec: str, viewer: Viewer, path: str, *children: Element | str, **query: str) -> Element:
    """A link within the app. Without a login, it carries the viewer's name along."""
    query |= {} if viewer.logged_in else {"as": viewer.name}
    return tag(spec, *children, href=f"{path}?{urlencode(query)}" if query else path)


def show(*elements: Element) -> None:
    st.html(tostring(tag("div.rv", *elements), encoding="unicode", method="html"))


def show_problem(message: str) -> None:
    show(tag("p.problem", message, role="alert"))


def show_empty(heading: str, *advice: Element | str) -> None:
    show(tag("div.empty", tag("strong", heading), tag("p.muted", *advice)))
