"""The review page: one component, which is given its ticket and does the rest itself."""

import streamlit as st

from reviewer.domain import digest

from ..workbench import PREFIX, Ticket, Tickets

# Streamlit runs this from a blob, where an import needs a whole address.
_LOADER = """
export default function ({ parentElement, data }) {
  const main = import(new URL(`${data.prefix}/static/review/main.js`, location.origin));
  const mounted = main.then(({ mount }) => mount(parentElement, data));
  return () => mounted.then((unmount) => unmount());
}
"""


def show_review(tickets: Tickets, ticket: Ticket) -> None:
    workbench = st.components.v2.component("workbench", js=_LOADER)
    workbench(key=digest(ticket), data={"prefix": PREFIX, "ticket": tickets.sign(ticket), "issuer": tickets.issuer})
