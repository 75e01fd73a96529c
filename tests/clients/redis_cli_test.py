"""An operator's work, through redis-cli."""

import json
import os
import subprocess

from server import HOST, PASSWORD, TIMEOUT_S, ServerTestCase


class RedisCliTest(ServerTestCase):
    def cli(self, *arguments, stdin=""):
        return subprocess.run(
            ["redis-cli", "-h", HOST, "-p", str(self.port), *arguments],
            env={**os.environ, "REDISCLI_AUTH": PASSWORD},
            input=stdin, stdout=subprocess.PIPE, text=True, timeout=TIMEOUT_S, check=True,
        ).stdout

    def test_keeps_a_session_and_a_feed(self):
        script = 'HSET session user "Al B"\nEXPIRE session 1800\nLPUSH feed a b c\nLTRIM feed 0 1\n'
        self.assertEqual(self.cli(stdin=script).split(), ["1", "1", "3", "OK"])
        self.crash_and_restart()
        self.assertEqual(self.cli("--no-raw", "LRANGE", "feed", "0", "-1"), '1) "c"\n2) "b"\n')
        self.assertEqual(json.loads(self.cli("-3", "--json", "HGETALL", "session")), {"user": "Al B"})

    def test_pipe_loads_and_scan_lists(self):
        keys = {f"key:{number}" for number in range(3000)}
        self.assertIn("errors: 0, replies: 3000", self.cli("--pipe", stdin="".join(f"SET {key} v\r\n" for key in keys)))
        self.assertEqual(set(self.cli("--scan").split()), keys)

    def test_bigkeys_finds_the_longest_feed(self):
        self.cli(stdin="RPUSH short a\nRPUSH long a b c\nHSET session user al\nSET greeting hello\n")
        self.assertRegex(self.cli("--bigkeys"), r"Biggest +list found .*long.* has 3 items")

    def test_memkeys_finds_the_heaviest_hash(self):
        self.cli(stdin=f"HSET light user al\nHSET heavy photo {'x' * 5000}\nRPUSH feed a\n")
        self.assertRegex(self.cli("--memkeys"), r"Biggest +hash found .*heavy.* has \d{4} bytes")
