"""Celery's and Sidekiq's workers."""

import importlib.util
import json
import pathlib
import shutil
import sys

from server import TIMEOUT_S, ServerTestCase, needs

FOLDER = pathlib.Path(__file__).parent


class WorkersTest(ServerTestCase):
    @needs(importlib.util.find_spec("celery"), "python3-celery")
    def test_celery_runs_tasks_chords_and_retries(self):
        self.run_program(sys.executable, FOLDER / "celery_app.py", "enqueue")
        self.crash_and_restart()
        self.start_program(sys.executable, "-B", "-m", "celery", "--workdir", FOLDER, "--app", "celery_app", "worker",
                           "--concurrency", 2, "--hostname", "worker@test")
        self.assertEqual(self.run_program(sys.executable, FOLDER / "celery_app.py", "report").splitlines(),
                         ["42", "90", "7", "2", "ValueError('no route')", "[{'worker@test': {'ok': 'pong'}}]"])
        client = self.connect()
        self.wait_until(lambda: client.exists("celery", "unacked") == 0)

    @needs(shutil.which("sidekiq"), "ruby-sidekiq")
    def test_sidekiq_runs_scheduled_and_retried_jobs(self):
        app = FOLDER / "sidekiq_app.rb"
        self.run_program("ruby", app, "enqueue")
        self.crash_and_restart()
        worker = self.start_program("sidekiq", "--require", app, "--concurrency", 2)
        client = self.connect(decode_responses=True)
        self.wait_until(lambda: client.zcard("retry") == 1)
        self.run_program("ruby", app, "retry")
        self.wait_until(lambda: client.llen("delivered") == 52)
        self.assertCountEqual(client.lrange("delivered", 0, -1), [*map(str, range(50)), "flaky", "scheduled"])

        worker.terminate()
        self.assertEqual(worker.wait(TIMEOUT_S), 0)
        self.assertEqual(json.loads(self.run_program("ruby", app, "stats")),
                         {"processed": 53, "failed": 1, "enqueued": 0, "scheduled_size": 1, "retry_size": 0})
