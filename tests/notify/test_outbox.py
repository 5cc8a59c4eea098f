import asyncio

from orca_daemon.concurrency import Tasks
from orca_daemon.notify import outbox
from orca_daemon.notify.outbox import DeliveryError, Outbox


async def test_a_flood_from_one_terminal_is_thinned_and_ends_with_its_newest(monkeypatch):
    monkeypatch.setattr(outbox, "PAUSE_SECONDS", 0.01)
    delivered, tasks = [], Tasks()

    async def deliver(news):
        delivered.append(news)
        if len(delivered) <= outbox.BURST:
            for number in range(100):
                box.add("loud", news + 1 + number)

    box = Outbox(deliver, tasks)
    box.add("loud", 0)
    await tasks.join()
    assert len(delivered) == outbox.BURST + 1
    assert delivered[-1] == delivered[-2] + 100


async def test_one_terminals_slow_delivery_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(outbox, "SLOW_SECONDS", 0)
    arrived, tasks = asyncio.Event(), Tasks()

    async def deliver(news):
        await asyncio.Event().wait() if news == "stuck" else arrived.set()

    box = Outbox(deliver, tasks)
    box.add("one", "stuck")
    box.add("other", "quick")
    await arrived.wait()
    assert box.trouble.startswith("is slow")
    box.close()
    await tasks.join()


async def test_only_a_temporary_failure_is_tried_again(monkeypatch):
    monkeypatch.setattr(outbox, "RETRY_SECONDS", (0, 0))
    tries, tasks = [], Tasks()

    async def deliver(news):
        tries.append(news)
        raise DeliveryError("no", temporary=news == "temporary")

    box = Outbox(deliver, tasks)
    box.add("one", "temporary")
    box.add("one", "lasting")
    await tasks.join()
    assert (tries, box.trouble) == (["temporary"] * 3 + ["lasting"], "failed: no")
