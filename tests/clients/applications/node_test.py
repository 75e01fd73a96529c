"""Node.js libraries. The programs in node/ make their own assertions."""

import json
import pathlib
import urllib.request

from server import ServerTestCase, needs, web_opener

FOLDER = pathlib.Path(__file__).parent / "node"


@needs((FOLDER / "node_modules").is_dir(), "Node.js 20 and the packages in package.json")
class NodeTest(ServerTestCase):
    def test_ioredis(self):
        self.run_program("node", FOLDER / "ioredis.mjs")
        self.assertEqual(self.connect().get("hits"), b"0")

    def test_node_redis(self):
        self.run_program("node", FOLDER / "node_redis.mjs")
        self.assertEqual(self.connect().get("hits"), b"new")

    def test_bullmq_runs_jobs_that_were_queued_before_a_crash(self):
        self.run_program("node", FOLDER / "bullmq.mjs", "enqueue")
        self.crash_and_restart()
        self.run_program("node", FOLDER / "bullmq.mjs", "work")
        self.assertEqual(self.connect().keys("bull:mail:[0-9]*"), [])

    def test_express_sessions_survive_a_crash(self):
        port = self.reserve_port()
        self.start_program("node", FOLDER / "express_session.mjs", port, port=port)
        al, bo = (web_opener(urllib.request.HTTPCookieProcessor()) for _ in range(2))

        def get(browser, path):
            return json.loads(self.fetch(port, path, browser))

        self.assertEqual([get(browser, "/visit") for browser in (al, al, bo)], [1, 2, 1])
        self.crash_and_restart()
        self.assertEqual(get(al, "/visit"), 3)
        self.assertEqual(get(al, "/sessions"), 2)
        self.assertEqual(get(bo, "/logout"), "bye")
        client = self.connect()
        (session,) = client.keys("sess:*")
        self.assertAlmostEqual(client.ttl(session), 1750, delta=51)
