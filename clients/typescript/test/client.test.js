// tests/web/test_typescript.py runs each of these against a daemon of its own, from the packed package.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { OrcaClient, pair } from "orca-daemon-client";
import { WebSocketServer } from "ws";
import { unreliableLink } from "./network.js";

const { ORCA_URL: url, ORCA_TOKEN: token } = process.env;

function connect(t, options) {
  const client = new OrcaClient({ url, token, ...options });
  t.after(() => client.close());
  return client;
}

function reaches(client, name) {
  return new Promise((resolve) => client.onState((state) => state.name === name && resolve(state)));
}

async function create(client, params) {
  return (await client.call("terminal.create", params)).terminal.handle;
}

/** Read to the end, or until the text has `wanted`, and insist on no gap or overlap. */
async function read(stream, { wanted, onOutput } = {}) {
  const seen = { text: "", events: [] };
  let next;
  for await (const event of stream) {
    seen.events.push(event);
    if (event.type === "reset") [seen.text, next] = [event.ansi, event.offset];
    if (event.type === "output") {
      assert.equal(event.offset, next ?? event.offset);
      next = event.offset + event.data.length;
      seen.text += Buffer.from(event.data).toString("latin1");
      await onOutput?.(event);
    }
    if (wanted && seen.text.includes(wanted)) break;
  }
  return seen;
}

const numbers = (count) => Array.from({ length: count }, (_, n) => `${n + 1}\r\n`).join("");

test("errors carry their code and details", async (t) => {
  const client = connect(t);
  await assert.rejects(client.call("terminal.show", { terminal: "none" }), { code: "terminal_not_found" });
  const refusal = await client.call("terminal.create", { shell: "cmd" }).catch((error) => error);
  assert.deepEqual(
    [refusal.name, refusal.code, refusal.data.reason],
    ["OrcaError", "shell_refused", "platform"],
  );
  const tooLong = { terminal: "none", text: "é".repeat(3e6) };
  await assert.rejects(client.call("terminal.send", tooLong), { code: "limit_exceeded" });
  assert.deepEqual(await client.call("terminal.list"), { terminals: [] });
});

test("a small window and a link that keeps breaking cost no byte", async (t) => {
  const link = await unreliableLink(t, url);
  const handle = await create(connect(t), { command: "seq 100000; exit 3" });
  const cuts = [100_000, 300_000, 500_000];
  const onOutput = ({ offset, data }) => {
    assert.ok(data.length <= 8192);
    if (offset > cuts[0]) link.cut(cuts.shift());
  };
  const stream = connect(t, { url: link.url }).stream(handle, { offset: 0, window: 8192 });
  const { text, events } = await read(stream, { onOutput });
  assert.ok(text.includes(numbers(100_000)));
  assert.equal(events.filter(({ type }) => type === "resized").length, 4);
  assert.deepEqual(events.at(-1), { type: "exited", exitCode: 3, signal: null });
});

test("input keeps its order and brings the viewport with it", async (t) => {
  const client = connect(t);
  const handle = await create(client);
  const stream = client.stream(handle, { viewport: { cols: 50, rows: 11 } });
  stream.setViewport({ cols: 61, rows: 12 });
  const events = stream[Symbol.asyncIterator]();
  assert.equal((await events.next()).value.type, "reset");
  stream.send({ text: "stty " });
  stream.write(Buffer.from("size"));
  stream.send({ text: "\r" });
  await read({ [Symbol.asyncIterator]: () => events }, { wanted: "12 61" });
  assert.throws(() => stream.write(Buffer.from("x")), { code: "runtime_unavailable" });
});

test("a stream without its viewport gives the size back and carries on", async (t) => {
  const client = connect(t);
  const handle = await create(client, { cols: 90, rows: 20 });
  const stream = client.stream(handle, { viewport: { cols: 50, rows: 11 } });
  const events = stream[Symbol.asyncIterator]();
  const until = async (type, cols) => {
    for (;;) {
      const { value } = await events.next();
      if (value.type === type && value.cols === cols) return;
    }
  };
  await until("reset", 90);
  await stream.send({ text: "" });
  await until("resized", 50);
  stream.setViewport(undefined);
  await until("resized", 90);
  await stream.send({ text: "stty size\r" });
  const { text } = await read({ [Symbol.asyncIterator]: () => events }, { wanted: "20 90" });
  assert.ok(text.includes("20 90"));
});

test("skipping ahead gives a reset in place of the backlog", async (t) => {
  const client = connect(t);
  const handle = await create(client, { command: "seq 200000; exit" });
  await client.call("terminal.wait", { terminal: handle, for: "exit" });
  const stream = client.stream(handle, { offset: 0, window: 4096 });
  const { text, events } = await read(stream, { onOutput: () => stream.skipAhead() });
  assert.deepEqual(events.map(({ type }) => type).slice(-3), ["output", "reset", "exited"]);
  assert.ok(text.includes("200000"));
});

test("a stream ends when its terminal closes and throws when there is none", async (t) => {
  const client = connect(t);
  const handle = await create(client);
  const types = [];
  for await (const { type } of client.stream(handle)) {
    if (types.push(type) === 1) await client.call("terminal.close", { terminal: handle });
  }
  assert.match(types.at(-1), /ended|exited/);
  await assert.rejects(read(client.stream(handle)), { code: "terminal_not_found" });
});

test("the list follows changes and catches up after a drop", async (t) => {
  const link = await unreliableLink(t, url);
  const [direct, client] = [connect(t), connect(t, { url: link.url })];
  const titles = (wanted) =>
    new Promise((resolve) =>
      client.onTerminals((all) => [...all.values()].map(({ title }) => title).join() === wanted && resolve()),
    );
  await titles("");
  await create(direct, { title: "first" });
  await titles("first");
  link.silence();
  await create(direct, { title: "second" });
  await direct.call("terminal.close", { terminal: "first" });
  link.cut();
  await titles("second");
});

test("the heartbeat finds a silent link and the call in flight has an unknown outcome", async (t) => {
  const link = await unreliableLink(t, url);
  const client = connect(t, { url: link.url, heartbeatMs: 1000 });
  await client.call("status.get");
  link.silence();
  const back = reaches(client, "connected");
  await assert.rejects(client.call("terminal.create"), { code: "outcome_unknown" });
  await back;
  assert.deepEqual(await client.call("terminal.list"), { terminals: [] });
});

test("an old host never gets a create with a shell", async (t) => {
  const old = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const methods = [];
  old.on("connection", (socket) =>
    socket.on("message", (text) => {
      const { id, method } = JSON.parse(text);
      methods.push(method);
      socket.send(JSON.stringify({ jsonrpc: "2.0", method: "from.the.future", params: {} }));
      socket.send(JSON.stringify({ jsonrpc: "2.0", id, result: { capabilities: [] } }));
    }),
  );
  await once(old, "listening");
  t.after(() => old.close());
  const client = connect(t, { url: `http://127.0.0.1:${old.address().port}` });
  await assert.rejects(client.call("terminal.create", { shell: "cmd" }), { code: "incompatible_runtime" });
  for (const [method, params] of [
    ["terminal.create", { argv: ["claude"], hooks: true }],
    ["terminal.prompt", { terminal: "fix", text: "Go" }],
    ["terminal.wait", { terminal: "fix", for: "settled" }],
    ["terminal.send", { terminal: "fix", text: "y", clientMutationId: "once" }],
  ]) {
    await assert.rejects(client.call(method, params), { code: "incompatible_runtime" });
  }
  await client.call("terminal.list");
  assert.deepEqual(methods, ["status.get", "terminal.list"]);
});

test("a host that cannot be reached is unavailable and not too old", async (t) => {
  const link = await unreliableLink(t, url);
  link.stop();
  const client = connect(t, { url: link.url });
  await assert.rejects(client.call("terminal.create", { shell: "cmd" }), { code: "runtime_unavailable" });
  assert.equal(client.state.name, "reconnecting");
});

test("a paired device is held to its scope and stops for good when revoked", async (t) => {
  const owner = connect(t);
  const handle = await create(owner);
  const { code } = await owner.call("pairing.create", { scope: "view" });
  const paired = await pair(url, { code, name: "viewer" });
  await assert.rejects(pair(url, { code }), { code: "unauthorized" });

  const viewer = connect(t, { token: paired.token });
  await assert.rejects(viewer.call("terminal.create"), { code: "forbidden" });
  const stream = viewer.stream(handle);
  await assert.rejects(
    async () => {
      for await (const event of stream) {
        if (event.type === "reset") stream.write(Buffer.from("x"));
        if (event.code === "forbidden") await owner.call("device.revoke", { device: "viewer" });
      }
    },
    { code: "unauthorized" },
  );

  const later = connect(t, { token: paired.token });
  assert.equal((await reaches(later, "closed")).error.code, "unauthorized");
});

test("a local daemon gets this process's login, and one behind a tunnel gets nothing", async (t) => {
  Object.assign(process.env, { SSH_AUTH_SOCK: "/mine", VIRTUAL_ENV: "/venv" });
  const variables = async (client, params) => {
    const { env } = (await client.call("terminal.create", { dryRun: true, ...params })).plan;
    return [env.SSH_AUTH_SOCK, env.VIRTUAL_ENV];
  };
  assert.deepEqual(await variables(connect(t)), ["/mine", undefined]);
  assert.deepEqual(await variables(connect(t), { inheritEnv: true }), ["/mine", "/venv"]);
  const tunnelled = connect(t, { url: (await unreliableLink(t, url)).url });
  assert.deepEqual(await variables(tunnelled), [undefined, undefined]);
  assert.deepEqual(await variables(tunnelled, { inheritEnv: true }), [undefined, "/venv"]);
});

test("a stream ends at a restart, and the next carries on from its offset", async (t) => {
  const client = connect(t);
  const terminal = await create(client, { argv: ["sh", "-c", "echo up-$((6*7)); read x"] });
  await client.call("terminal.wait", { terminal, for: "text", pattern: "^up-42" });
  const first = client.stream(terminal);
  let restart;
  for await (const event of first) {
    restart ??= client.call("terminal.restart", { terminal, force: true });
    if (event.type === "exited") assert.equal(event.restarted, true);
  }
  assert.equal((await restart).terminal.status, "running");
  const next = client.stream(terminal, { offset: first.offset, epoch: first.epoch });
  const { events, text } = await read(next, { wanted: "up-42" });
  assert.ok(text.includes("up-42") && events.every((event) => event.type !== "reset"));
});
