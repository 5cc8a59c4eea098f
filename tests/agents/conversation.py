"""One real agent under a real daemon, and the states that the daemon has announced for it."""

import asyncio
import itertools

from tests.support.rpc import result_of

PATIENCE_MS = 150_000  # an agent may take a minute to start on a busy machine
# Agents ignore keys for a moment after they draw a dialog, and nothing on the screen says for how long.
_HESITATE_SECONDS = 1


class Conversation:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.daemon = sandbox.daemon().start()
        self.handle = self.rpc = None

    async def start(self, argv, **params):
        await self.connect()
        self.handle = await self.rpc.create(argv=argv, cwd=str(self.sandbox.project), **params)

    async def connect(self):
        self.rpc = await self.daemon.connect()
        await self.rpc.call("events.subscribe")

    async def call(self, verb, **params):
        reply = await self.rpc.start(f"terminal.{verb}", terminal=self.handle, **params)
        return result_of(await reply)

    async def refused(self, verb, **params):
        return await self.rpc.refused(f"terminal.{verb}", terminal=self.handle, **params)

    async def prompt(self, text, **params):
        return await self.call("prompt", text=text, **{"wait": True, "timeoutMs": PATIENCE_MS, **params})

    async def wait(self, kind, **params):
        result = await self.call("wait", for_=kind, timeoutMs=PATIENCE_MS, **params)
        assert result["satisfied"], result
        return result

    async def press(self, *keys):
        """Return the offset to wait from."""
        await asyncio.sleep(_HESITATE_SECONDS)
        return (await self.call("send", keys=keys))["offset"]

    async def answer(self, *keys):
        """Like `press`, for a person who reads the dialog first. It must not seem to change meanwhile."""
        await asyncio.sleep(_HESITATE_SECONDS)
        shown = (await self.call("dialog"))["dialog"]
        await asyncio.sleep(2 * _HESITATE_SECONDS)
        return (await self.call("send", keys=keys, ifDialog=shown["id"]))["offset"]

    async def states_until(self, last):
        """The states announced since the previous call, up to the next `last`, without repeats."""
        states = []
        while last not in states:
            terminal = (await self.rpc.notification())[1].get("terminal", {})
            states.append((terminal.get("program") or {}).get("state"))
        return [state for state, _ in itertools.groupby(filter(None, states))]

    async def forget_states(self):
        await self.daemon.disconnect()
        await self.connect()

    async def rules_say(self):
        """What the profile's rules make of the screen, whether or not a report outranks them."""
        opinions = (await self.call("explain"))["opinions"]
        return next(opinion for opinion in opinions if opinion["source"] == "profile")

    def requests(self, marker):
        """The prompts with this marker that the model has had. That after a tool call is no new one."""
        starts = (event for event in self.sandbox.model_events() if event["event"] == "start")
        prompts = (event["prompt"] for event in starts if not (event["aside"] or event["after_tool"]))
        return [prompt for prompt in prompts if marker in prompt]

    async def describe(self):
        screen = (await self.call("read", screen=True))["lines"]
        return "\n".join([*map(str, (await self.call("explain"))["opinions"]), *screen])
