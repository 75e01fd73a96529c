// "enqueue" adds jobs, and "work" runs them, so that the server can crash in between.
import assert from "node:assert/strict";
import { FlowProducer, Queue, QueueEvents, Worker } from "bullmq";

const connection = { url: process.env.REDIS_URL };
const queue = new Queue("mail", { connection });
const numbers = Array.from({ length: 100 }, (_, number) => number);

async function enqueue() {
  await queue.addBulk(numbers.map((number) => ({ name: "plain", data: { number } })));
  await queue.add("low", {}, { priority: 9 });
  await queue.add("high", {}, { priority: 1 });
  await queue.add("someday", {}, { delay: 3_600_000 });
  await queue.add("someday", {}, { delay: 3_600_000, jobId: "once" });
  await queue.add("someday", {}, { delay: 3_600_000, jobId: "once" });
}

async function work() {
  const counts = () => queue.getJobCounts("waiting", "prioritized", "delayed", "completed", "failed");
  assert.deepEqual(await counts(), { waiting: 100, prioritized: 2, delayed: 2, completed: 0, failed: 0 });
  const events = new QueueEvents("mail", { connection, lastEventId: "0" });
  const order = [];
  const run = async (job) => {
    order.push(job.data.number ?? job.name);
    if (job.attemptsMade < (job.data.failures ?? 0)) throw new Error("no route");
    if (job.name !== "sum") return job.data.value ?? null;
    return Object.values(await job.getChildrenValues()).reduce((sum, value) => sum + value);
  };
  const worker = new Worker("mail", run, { connection });
  const finish = async (...job) => (await queue.add(...job)).waitUntilFinished(events);

  await finish("last", {}, { priority: 20 });
  assert.deepEqual(order, [...numbers, "high", "low", "last"]);

  assert.equal(await finish("delayed", { value: "late" }, { delay: 300, jobId: "slow" }), "late");
  const delayed = await queue.getJob("slow");
  assert.ok(delayed.processedOn >= delayed.timestamp + 300);

  const retries = { attempts: 3, backoff: { type: "fixed", delay: 50 } };
  assert.equal(await finish("flaky", { failures: 2, value: "sent" }, { ...retries, jobId: "flaky" }), "sent");
  assert.equal((await queue.getJob("flaky")).attemptsMade, 3);
  await assert.rejects(finish("hopeless", { failures: 3 }, retries), /no route/);

  const flows = new FlowProducer({ connection });
  const children = [3, 4].map((value) => ({ name: "part", queueName: "mail", data: { value } }));
  const flow = await flows.add({ name: "sum", queueName: "mail", data: {}, children });
  assert.equal(await flow.job.waitUntilFinished(events), 7);

  assert.deepEqual(await counts(), { waiting: 0, prioritized: 0, delayed: 2, completed: 108, failed: 1 });
  await Promise.all([worker.close(), events.close(), flows.close()]);
  await queue.obliterate();
}

await { enqueue, work }[process.argv[2]]();
await queue.close();
