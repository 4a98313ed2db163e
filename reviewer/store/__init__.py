"""The database. This is the only package with SQL."""

from .inbox import Filters, Inbox, InboxPage
from .ledger import CritiqueEntry, Entry, Ledger, Vote
from .listing import ReviewSummary
from .store import Store

__all__ = ["CritiqueEntry", "Entry", "Filters", "Inbox", "InboxPage", "Ledger", "ReviewSummary", "Store", "Vote"]
