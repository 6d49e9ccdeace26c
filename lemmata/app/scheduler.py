"""One thread does all the analyzing, in turns, so that the event loop never waits for it."""

import queue
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import count, islice

from lemmata.app.jobs import Item, Job

_BYTES_A_WORD = 6

_Slice = tuple[Job, list[Item], bool]  # and whether it is the job's last


class Scheduler:
    """In a turn, waiting jobs get their first slice, which is all that a small one needs. Then one
    begun job gets its next: by turns the smallest and the oldest, so that none starves and few
    large answers are in memory. Slices for one analyzer go through it together."""

    def __init__(self) -> None:
        self._arrivals: queue.SimpleQueue[tuple[Job, Future[memoryview]] | None]
        self._arrivals = queue.SimpleQueue()
        self._begun: dict[Job, Future[memoryview]] = {}
        self._thread = threading.Thread(target=self._run, name="lemmata-scheduler", daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> Future[memoryview]:
        answer: Future[memoryview] = Future()
        answer.set_running_or_notify_cancel()  # a job is dropped by its own `cancelled`
        self._arrivals.put((job, answer))
        return answer

    def close(self) -> None:
        self._arrivals.put(None)
        self._thread.join()

    def _run(self) -> None:
        for turn in count():
            for job in [job for job in self._begun if job.cancelled]:
                self._begun.pop(job).set_result(memoryview(b""))
            if not self._take_turn(smallest_first=turn % 2 == 0):
                return

    def _take_turn(self, smallest_first: bool) -> bool:
        """False once closed."""
        slices: list[_Slice] = []

        def draw(job: Job) -> None:
            with self._failing_alone(job):
                slices.append((job, *job.next_slice()))

        waiting = list(self._begun)
        n_slices = 0.0
        while n_slices < 1 and not (self._begun and self._arrivals.empty()):
            if not (arrival := self._arrivals.get()):
                return False
            job, answer = arrival
            self._begun[job] = answer
            if not job.cancelled:
                draw(job)
            n_slices += job.size / _BYTES_A_WORD / job.slice_words
        if waiting:
            draw(min(waiting, key=lambda job: job.size) if smallest_first else waiting[0])

        groups: defaultdict[object, list[_Slice]] = defaultdict(list)
        for found in slices:
            groups[found[0].analyzer, found[0].ranked].append(found)
        for group in groups.values():
            self._analyze(group)
        return True

    def _analyze(self, group: list[_Slice]) -> None:
        first = group[0][0]
        items = [item for _, its, _ in group for item in its]
        try:
            results = list(first.analyzer.choices(items, lambda x: x.segment.forms, first.ranked))
        except Exception as error:
            if len(group) == 1:
                self._begun.pop(first).set_exception(error)
            else:  # one of them is at fault, and must not fail the others
                for alone in group:
                    self._analyze([alone])
            return
        found = iter(results)
        for job, its, is_last in group:
            own = list(islice(found, len(its)))
            with self._failing_alone(job):
                for item, choices in own:
                    job.write(item, choices)
                if is_last:
                    answer = job.answer()
                    self._begun.pop(job).set_result(answer)

    @contextmanager
    def _failing_alone(self, job: Job) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._begun.pop(job).set_exception(error)
