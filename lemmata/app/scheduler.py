"""One thread does all the analyzing, in turns, so that the event loop never waits for it."""

import queue
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import count, islice
from typing import NamedTuple

from lemmata.app.jobs import Item, Job

_BYTES_PER_WORD = 6


class _Slice(NamedTuple):
    job: Job
    items: list[Item]
    is_last: bool


class Scheduler:
    """Runs jobs on one thread, a slice at a time.

    In a turn, new jobs get their first slice, which is all that a small one needs. Then one
    running job gets its next: by turns the smallest and the oldest, so that none starves and few
    large answers are in memory. Slices for one analyzer go through it together.
    """

    def __init__(self) -> None:
        self._arrivals: queue.SimpleQueue[tuple[Job, Future[memoryview]] | None]
        self._arrivals = queue.SimpleQueue()
        self._running: dict[Job, Future[memoryview]] = {}
        self._thread = threading.Thread(target=self._run, name="lemmata-scheduler", daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> Future[memoryview]:
        """Queue a job, and return the future of its answer."""
        answer: Future[memoryview] = Future()
        answer.set_running_or_notify_cancel()  # a job is dropped by its own `cancelled`
        self._arrivals.put((job, answer))
        return answer

    def close(self) -> None:
        """Stop the thread, and wait until it has ended."""
        self._arrivals.put(None)
        self._thread.join()

    def _run(self) -> None:
        for turn in count():
            for job in [job for job in self._running if job.cancelled]:
                self._running.pop(job).set_result(memoryview(b""))
            if not self._take_turn(smallest_first=turn % 2 == 0):
                return

    def _take_turn(self, smallest_first: bool) -> bool:
        """Analyze one turn's slices. Return False once the scheduler is closed."""
        slices: list[_Slice] = []

        def take_slice(job: Job) -> None:
            with self._catching_errors(job):
                slices.append(_Slice(job, *job.next_slice()))

        waiting = list(self._running)
        n_slices = 0.0
        while n_slices < 1 and not (self._running and self._arrivals.empty()):
            if not (arrival := self._arrivals.get()):
                return False
            job, answer = arrival
            self._running[job] = answer
            if not job.cancelled:
                take_slice(job)
            n_slices += job.size / _BYTES_PER_WORD / job.slice_words
        if waiting:
            take_slice(min(waiting, key=lambda job: job.size) if smallest_first else waiting[0])

        groups: defaultdict[object, list[_Slice]] = defaultdict(list)
        for piece in slices:
            groups[piece.job.analyzer, piece.job.ranked].append(piece)
        for group in groups.values():
            self._analyze(group)
        return True

    def _analyze(self, group: list[_Slice]) -> None:
        first = group[0].job
        items = [item for piece in group for item in piece.items]
        try:
            results = list(first.analyzer.choices(items, lambda x: x.segment.forms, first.ranked))
        except Exception as error:
            if len(group) == 1:
                self._running.pop(first).set_exception(error)
            else:  # one of them is at fault, and must not fail the others
                for alone in group:
                    self._analyze([alone])
            return
        remaining = iter(results)
        for job, job_items, is_last in group:
            job_results = list(islice(remaining, len(job_items)))
            with self._catching_errors(job):
                for item, choices in job_results:
                    job.write(item, choices)
                if is_last:
                    answer = job.answer()
                    self._running.pop(job).set_result(answer)

    @contextmanager
    def _catching_errors(self, job: Job) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._running.pop(job).set_exception(error)
