#!/usr/bin/env node
// Measures how many jobs a second pass through BullMQ on a running server. Its packages come with tools/test.sh.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createRequire } from "node:module";
import { parseArgs } from "node:util";

function refuse(message) {
  console.error(`${message}\nusage: tools/bullmq_bench.mjs --port N [--jobs 20000] [--producers 50] [--concurrency 50]`);
  process.exit(2);
}

function readOptions() {
  const defaults = { port: "", jobs: "20000", producers: "50", concurrency: "50" };
  const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" }]));
  try {
    const given = Object.entries({ ...defaults, ...parseArgs({ options }).values });
    for (const [name, text] of given) if (!/^[1-9]\d*$/.test(text)) refuse(`--${name} needs a positive integer`);
    return Object.fromEntries(given.map(([name, text]) => [name, Number(text)]));
  } catch (error) {
    return refuse(error.message);
  }
}

function fail(error) {
  console.error(error.message);
  process.exit(1);
}

const { port, jobs, producers, concurrency } = readOptions();
const { Queue, Worker } = createRequire(new URL("../tests/clients/applications/node/", import.meta.url))("bullmq");
const connection = { host: "127.0.0.1", port };
const queue = new Queue(`bench-${randomUUID()}`, { connection }).on("error", fail);
await queue.waitUntilReady();

// Returns the seconds that it took.
async function phase(name, run) {
  const start = performance.now();
  await run();
  const seconds = (performance.now() - start) / 1000;
  console.log(`${name}: ${Math.round(jobs / seconds)} jobs/s`);
  return seconds;
}

let added = 0;
async function produce() {
  while (added < jobs) await queue.add("mail", { number: added++, text: "x".repeat(100) }, { removeOnComplete: true });
}
const adding = await phase("add", () => Promise.all(Array.from({ length: producers }, produce)));

const worker = new Worker(queue.name, async () => {}, { connection, concurrency, autorun: false }).on("error", fail);
await worker.waitUntilReady();
let completed = 0;
worker.on("completed", () => ++completed === jobs && worker.emit("finished"));
const working = await phase("process", () => Promise.race([once(worker, "finished"), worker.run()]));
console.log(`add, then process: ${Math.round(jobs / (adding + working))} jobs/s`);

await worker.close();
await queue.obliterate();
await queue.close();
