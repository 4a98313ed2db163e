"""The database. This is the only package with SQL."""

from .ledger import CritiqueEntry, Entry, Ledger, Vote
from .listing import ReviewSummary
from .store import Store

__all__ = ["CritiqueEntry", "Entry", "Ledger", "ReviewSummary", "Store", "Vote"]
