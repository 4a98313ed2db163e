"""Work that can be walked away from."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """Run `work` on a daemon thread. An executor's threads are joined at exit, so Ctrl-C would wait for the server."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again in whoever takes the result
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
