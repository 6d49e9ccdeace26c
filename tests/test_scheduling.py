"""Turns, batching and the queue, with an engine that the test can hold still."""

import asyncio
import threading

import pytest
from fastapi import HTTPException

import lemmata
from lemmata.app.jobs import Job
from lemmata.app.scheduler import Scheduler
from lemmata.app.schemas import AnalyzeRequest
from lemmata.app.service import Service
from lemmata.app.settings import ServerSettings


class Gate:
    def __init__(self, engine):
        self.engine, self.calls = engine, []
        self.entered, self.open = threading.Event(), threading.Event()

    def analyze(self, sentences, ranked=False):
        self.entered.set()
        assert self.open.wait(30)
        self.calls.append({form for forms in sentences for form in forms})
        if "méreg" in self.calls[-1]:
            raise KeyError("méreg")
        return self.engine.analyze(sentences, ranked)


@pytest.fixture
def analyzer(hmm_model):
    analyzer = lemmata.load(hmm_model)
    analyzer.backend = Gate(analyzer.backend)
    return analyzer


@pytest.fixture
def submit(analyzer):
    scheduler = Scheduler()

    def submit(word, n_sentences=1):
        job = Job(analyzer, AnalyzeRequest(tokens=[[word]] * n_sentences), 6 * n_sentences, 100)
        answer = scheduler.submit(job)
        assert analyzer.backend.entered.wait(30)
        return job, answer

    yield submit
    scheduler.close()


def test_waiting_requests_share_a_batch_and_pass_a_huge_one(analyzer, submit):
    answers = [submit(*job)[1] for job in (("nagy", 10_000), ("egy",), ("kettő",), ("közép", 500))]
    analyzer.backend.open.set()
    assert [bytes(answer.result()).count(b'"form"') for answer in answers] == [10_000, 1, 1, 500]
    calls = analyzer.backend.calls
    assert calls[1] == {"nagy", "közép", "egy", "kettő"}
    assert not any("közép" in call for call in calls[15:])


def test_a_failing_request_fails_alone(analyzer, submit):
    answers = [submit(word)[1] for word in ("első", "egy", "méreg", "kettő")]
    analyzer.backend.open.set()
    assert [answer.exception() is None for answer in answers] == [True, True, False, True]
    assert b"kett" in bytes(answers[3].result())


def test_work_for_a_client_that_has_gone_is_dropped(analyzer, submit):
    jobs = [submit("begun", 1000), submit("waiting")]
    for job, _ in jobs:
        job.cancelled = True
    analyzer.backend.open.set()
    assert [bytes(answer.result()) for _, answer in jobs] == [b"", b""]
    assert analyzer.backend.calls == [{"begun"}]


def test_a_full_queue_refuses_and_large_requests_cannot_fill_it(analyzer):
    async def scenario():
        service = Service(ServerSettings(max_queue=4))
        service.open([analyzer])
        stays = asyncio.Event().wait

        async def ask(text, size):
            try:
                await service.answer(AnalyzeRequest(text=text), size, stays)
            except HTTPException as refusal:
                return refusal.status_code, refusal.headers.get("retry-after")
            return 200, None

        sizes = [10**6, 10**6, 10**6, 10, 10, 10]
        tasks = [asyncio.create_task(ask("a", size)) for size in sizes]
        await asyncio.sleep(0)
        analyzer.backend.open.set()
        answers = [*await asyncio.gather(*tasks), await ask("a", 10), await ask("méreg", 10)]
        service.close()
        return answers

    ok, full = (200, None), (503, "1")
    assert asyncio.run(scenario()) == [ok, ok, full, ok, ok, full, ok, (500, None)]
