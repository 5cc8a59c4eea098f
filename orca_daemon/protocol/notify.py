"""Telling a person that a terminal needs them, when no page is open."""

from typing import Annotated

from msgspec import Meta

from orca_daemon.protocol.base import Params, Result, Warnings, doc
from orca_daemon.protocol.streams import SubscriptionParams

_Key = Annotated[str, Meta(max_length=256, description="In URL-safe Base64.")]


class LookParams(SubscriptionParams):
    looking: Annotated[bool, doc("True lasts a minute, or until the subscription ends.")] = True


class PushKeys(Params):
    """The keys of a browser's `PushSubscription`."""

    p256dh: _Key
    auth: _Key


class PushSubscribeParams(Params):
    endpoint: Annotated[str, Meta(max_length=2048, description="The push service's `https` address.")]
    keys: PushKeys


class PushState(Result):
    public_key: Annotated[str, doc("The `applicationServerKey` to subscribe with, in URL-safe Base64.")]
    endpoint: Annotated[str | None, doc("Where this caller's pushes go, if it gets any.")]


class NotifyTestResult(Result):
    delivered: Annotated[list[str], doc("The notifiers that took it: `push`, `command`.")]
    warnings: Warnings
