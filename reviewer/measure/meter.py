"""Metrics for a program that asks again and again."""

import threading

from reviewer.store import Mark, Store

from .metrics import Metrics, measure_sheet
from .sheet import Sheet


class Meter:
    """Always current, but reads only what has happened since it last looked. Safe to share between threads."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._sheet = Sheet()
        self._mark: Mark | None = None

    def read(self) -> Metrics:
        with self._lock:
            ledger = self._store.ledger(since=self._mark)
            self._mark = None  # Should entering fail half way, the next reading starts afresh.
            if ledger.whole:
                self._sheet = Sheet()
            self._sheet.enter(ledger)
            self._mark = ledger.mark
            return measure_sheet(self._sheet)
