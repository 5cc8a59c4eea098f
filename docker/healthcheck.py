#!/usr/bin/env python3
"""Succeed if the daemon answers. An `orca` verb would not do, as it starts a daemon when none runs."""

import json
import os
import urllib.request

with open(os.path.join(os.environ["ORCA_HOME"], "runtime.json"), "rb") as file:
    url = json.load(file)["url"]
without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
without_proxy.open(f"{url}/health", timeout=4).close()
