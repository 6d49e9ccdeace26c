"""Turns, batching and the queue, with an engine that the test can hold still."""

import asyncio
import gc
import json
import threading

import httpx
import pytest
from test_server import service_of

import lemmata
from lemmata.app.jobs import Job
from lemmata.app.requests import parse
from lemmata.app.scheduler import Scheduler
from lemmata.app.schemas import AnalyzeRequest
from lemmata.app.server import create_app
from lemmata.runtime.memory import collector_paused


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

    def submit(word, n_sentences=1, n_words=1):
        request = AnalyzeRequest(tokens=[[word] * n_words] * n_sentences)
        job = Job(
            request, [analyzer.model], {analyzer.model: analyzer}, 6 * n_sentences * n_words, 100
        )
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


def test_a_small_request_passes_a_long_sentence(analyzer, submit):
    answers = [submit("nagy", 1, 10_000)[1], submit("egy")[1]]
    analyzer.backend.open.set()
    [sentence] = json.loads(bytes(answers[0].result()))["sentences"]
    assert len(sentence["words"]) == 10_000
    assert analyzer.backend.calls[:3] == [{"nagy"}, {"nagy", "egy"}, {"nagy"}]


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


def scenario(service, steps):
    """Run `steps` with a client that can have many requests open at once."""

    async def run():
        transport = httpx.ASGITransport(create_app(service))
        async with httpx.AsyncClient(transport=transport, base_url="http://test") as http:
            await asyncio.wait_for(steps(http), 60)

    asyncio.run(run())
    service.close()


def post(http, word="a", size=0, **fields):
    body = json.dumps({"text": word} | fields).ljust(size)
    return asyncio.create_task(http.post("/analyze", content=body))


def test_a_full_queue_refuses_and_large_requests_cannot_fill_it(analyzer, hmm_model):
    async def steps(http):
        tasks = [post(http, size=size) for size in (10**6, 10**6, 10**6, 0, 0, 0)]
        await tasks[-1]
        analyzer.backend.open.set()
        answers = [*await asyncio.gather(*tasks), await post(http), await post(http, "méreg")]
        ok, full = (200, None), (503, "1")
        statuses = [(answer.status_code, answer.headers.get("retry-after")) for answer in answers]
        assert statuses == [ok, ok, full, ok, ok, full, ok, (500, None)]

    scenario(service_of([hmm_model], lambda _: {"hmm": analyzer}, max_queue=4), steps)


@pytest.mark.parametrize(
    ("text", "layout", "status"),
    [("1\ta\t_\t_\t_", "conllu", 422), ("A méreg. " * 3000, "text", 500)],
    ids=["input", "engine"],
)
def test_a_failed_request_is_freed_without_the_collector(analyzer, hmm_model, text, layout, status):
    async def steps(http):
        for _ in range(5):
            assert (await post(http, text, **{"from": layout})).status_code == status
        assert (await post(http)).status_code == 200
        jobs = [x for x in gc.get_objects() if type(x) is Job and x not in earlier]
        assert len(jobs) <= 1  # the scheduler may still see the last

    earlier = [x for x in gc.get_objects() if type(x) is Job]
    analyzer.backend.open.set()
    with collector_paused():
        scenario(service_of([hmm_model], lambda _: {"hmm": analyzer}), steps)


def test_others_are_answered_while_a_large_body_is_parsed(hmm_model, monkeypatch):
    entered, go_on = threading.Event(), threading.Event()

    def slow_parse(body, *rest):
        if len(body) > 100_000:
            entered.set()
            assert go_on.wait(30)
        return parse(body, *rest)

    async def steps(http):
        large = post(http, size=10**6)
        await asyncio.to_thread(entered.wait, 30)
        assert (await http.get("/health")).status_code == (await post(http)).status_code == 200
        go_on.set()
        assert (await large).status_code == 200

    monkeypatch.setattr("lemmata.app.service.parse", slow_parse)
    scenario(service_of([hmm_model]), steps)


def test_a_model_is_loaded_once_on_demand_while_others_are_answered(hmm_model, pt_model):
    loaded, entered, go_on = [], threading.Event(), threading.Event()

    def load(folder):
        loaded.append(folder.name)
        if folder.name == "toy-pt":
            entered.set()
            assert go_on.wait(30)
        return {"hmm": lemmata.load(folder.path)}

    async def steps(http):
        assert len((await http.get("/models")).json()["models"]) == 2
        assert (await post(http, model="toy-pt", engine="crf")).status_code == 422
        assert loaded == []
        waiting = [post(http, model="toy-pt") for _ in range(3)]
        await asyncio.to_thread(entered.wait, 30)
        assert (await http.get("/health")).status_code == (await post(http)).status_code == 200
        go_on.set()
        assert [(await task).json()["model"] for task in waiting] == ["toy-pt"] * 3
        assert loaded == ["toy-pt", "toy-hmm"]

    scenario(service_of([hmm_model, pt_model], load), steps)
