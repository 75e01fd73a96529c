"""redis-benchmark's whole default suite."""

import csv

from server import HOST, PASSWORD, ServerTestCase


class RedisBenchmarkTest(ServerTestCase):
    def test_default_suite_runs_and_leaves_its_data(self):
        output = self.run_program("redis-benchmark", "-h", HOST, "-p", self.port, "-a", PASSWORD,
                                  "-n", 200, "-c", 10, "--csv", stderr_is_empty=True)
        names = {row["test"].split()[0] for row in csv.DictReader(output.splitlines())}
        self.assertLessEqual({"PING_INLINE", "SET", "GET", "LPOP", "SPOP", "ZPOPMIN", "LRANGE_600", "MSET"}, names)
        client = self.connect()
        self.assertEqual(client.get("counter:__rand_int__"), b"200")
        self.assertEqual(client.llen("mylist"), 200)
