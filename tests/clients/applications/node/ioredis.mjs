import assert from "node:assert/strict";
import { once } from "node:events";
import { Redis } from "ioredis";

const client = new Redis(process.env.REDIS_URL, { connectionName: "web" });
const other = client.duplicate();
assert.match(await client.client("INFO"), /name=web .*resp=3 lib-name=ioredis/);

await client.hset("user", { name: "Zoë", visits: 1 });
await client.zadd("board", 1.5, "al", "-inf", "bo");
await client.set("bytes", Buffer.from([0, 255]));
assert.deepEqual(await client.hgetall("user"), { name: "Zoë", visits: "1" });
assert.deepEqual(await client.zrange("board", 0, -1, "WITHSCORES"), ["bo", "-inf", "al", "1.5"]);
assert.deepEqual(await client.getBuffer("bytes"), Buffer.from([0, 255]));
assert.deepEqual((await client.scanStream({ count: 1 }).toArray()).flat().sort(), ["board", "bytes", "user"]);

const [counted, refused] = await client.multi().incr("hits").incr("user").exec();
assert.deepEqual(counted, [null, 1]);
assert.match(refused[0].message, /^WRONGTYPE/);
await client.watch("hits");
await other.incr("hits");
assert.equal(await client.multi().set("hits", 0).exec(), null);

client.defineCommand("take", { numberOfKeys: 1, lua: "return redis.call('DECRBY', KEYS[1], ARGV[1])" });
assert.equal(await client.take("hits", 1), 1);
await other.script("FLUSH");
assert.equal(await client.take("hits", 1), 0);

const popped = other.blpop("jobs", 30);
await client.rpush("jobs", "first");
assert.deepEqual(await popped, ["jobs", "first"]);

await other.psubscribe("news.*");
const message = once(other, "pmessage");
assert.equal(await client.publish("news.tech", "hello"), 1);
assert.deepEqual(await message, ["news.*", "news.tech", "hello"]);

await Promise.all([client.quit(), other.quit()]);
