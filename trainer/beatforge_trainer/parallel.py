"""Spreads work on many records over the cores, and reports its progress."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how many steps are finished, and how many there are."""


def no_progress(description: str, done: int, total: int) -> None:
    """The `Progress` of a caller who wants none."""


def map_on_cores(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    description: str,
    progress: Progress,
    prefer: Literal["processes", "threads"],
) -> list[Result]:
    """`work` on each item, in order. Threads start at once, and suit work that is mostly C; processes suit Python."""
    import joblib

    progress(description, 0, len(items))
    workers = joblib.Parallel(max(1, min(len(items), joblib.cpu_count())), prefer=prefer, return_as="generator")
    with _deaf_to_interrupts():
        pending = workers(joblib.delayed(work)(item) for item in items)
    results = []
    try:
        for result in pending:
            results.append(result)
            progress(description, len(results), len(items))
    except KeyboardInterrupt as interrupt:
        pending.throw(interrupt)  # joblib then stops the workers, and raises it again
    return results


@contextlib.contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Processes that start here ignore Ctrl-C for good, or each would print a traceback. This one stops them."""
    if threading.current_thread() is not threading.main_thread():  # which alone may set a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
