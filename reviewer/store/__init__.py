"""The database. This is the only package with SQL."""

from .inbox import Filters, Inbox
from .ledger import CritiqueEntry, Entry, Ledger, Vote
from .listing import ReviewSummary
from .marks import Mark
from .store import Store

__all__ = ["CritiqueEntry", "Entry", "Filters", "Inbox", "Ledger", "Mark", "ReviewSummary", "Store", "Vote"]
