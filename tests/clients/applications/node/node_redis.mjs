import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient, RESP_TYPES, WatchError } from "redis";

const url = process.env.REDIS_URL;
const client = await createClient({ url, name: "web" }).connect();
const info = await client.clientInfo();
assert.deepEqual([info.name, info.resp], ["web", 3]);

await client.hSet("user", { name: "Zoë", visits: 1 });
await client.zAdd("board", [{ value: "al", score: 1.5 }]);
assert.deepEqual({ ...(await client.hGetAll("user")) }, { name: "Zoë", visits: "1" });
assert.deepEqual(await client.zRangeWithScores("board", 0, -1), [{ value: "al", score: 1.5 }]);
const payload = await client.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer }).dump("board");
await client.restore("copy", 0, payload);
assert.equal(await client.zScore("copy", "al"), 1.5);

await client.xGroupCreate("events", "audit", "0", { MKSTREAM: true });
const id = await client.xAdd("events", "*", { kind: "login" });
const [{ messages }] = await client.xReadGroup("audit", "worker", { key: "events", id: ">" });
assert.deepEqual([messages[0].id, messages[0].message.kind], [id, "login"]);
assert.equal(await client.xAck("events", "audit", id), 1);

const cached = await createClient({ url, clientSideCache: { maxEntries: 10 } }).connect();
assert.deepEqual(await client.multi().incr("hits").expire("hits", 600).exec(), [1, 1]);
await client.watch("hits");
await cached.incr("hits");
await assert.rejects(client.multi().set("hits", "0").exec(), WatchError);
assert.equal(await client.eval("return redis.call('INCR', KEYS[1])", { keys: ["hits"] }), 3);

// The second read is answered by the client's own cache, until the server invalidates it.
assert.deepEqual([await cached.get("hits"), await cached.get("hits")], ["3", "3"]);
assert.equal(cached.clientSideCache.stats().hitCount, 1);
await client.set("hits", "new");
while ((await cached.get("hits")) !== "new") await sleep(5);

// Under RESP3 a subscriber goes on running commands.
let deliver;
const message = new Promise((resolve) => (deliver = resolve));
await client.subscribe("news", deliver);
assert.equal(await client.publish("news", "hello"), 1);
assert.equal(await message, "hello");

await Promise.all([client.close(), cached.close()]);
