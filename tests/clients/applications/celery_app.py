"""A Celery application. As a program, it queues one task, or runs several and prints their results."""

import os
import sys

import celery

app = celery.Celery("celery_app", broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])
app.conf.task_acks_late = True


@app.task
def add(a, b):
    return a + b


@app.task
def total(numbers):
    return sum(numbers)


@app.task(bind=True, max_retries=2, default_retry_delay=0.05)
def flaky(self, failures):
    if self.request.retries < failures:
        raise self.retry(exc=ValueError("no route"))
    return self.request.retries


def report():
    print(app.AsyncResult("early").get())
    print(celery.chord(add.s(number, number) for number in range(10))(total.s()).get())
    print((add.s(1, 2) | add.s(4)).apply_async(countdown=0.1).get())
    print(flaky.delay(2).get())
    print(repr(flaky.delay(3).get(propagate=False)))
    print(app.control.ping(["worker@test"], timeout=30))


if __name__ == "__main__":
    add.apply_async((20, 22), task_id="early") if sys.argv[1] == "enqueue" else report()
