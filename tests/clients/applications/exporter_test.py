"""Prometheus's redis_exporter."""

import shutil

import redis

from server import HOST, PASSWORD, ServerTestCase, needs

PROGRAM = "prometheus-redis-exporter"


@needs(shutil.which(PROGRAM), PROGRAM)
class ExporterTest(ServerTestCase):
    def test_reports_what_the_server_did(self):
        client = self.connect()
        client.config_set("slowlog-log-slower-than", 0)
        client.set("session", "al", ex=1800)
        client.rpush("feed", "a", "b", "c")
        client.xadd("events", {"kind": "login"})
        client.xgroup_create("events", "audit", 0)
        client.xreadgroup("audit", "worker", {"events": ">"})
        self.assertRaises(redis.ResponseError, client.incr, "feed")

        port = self.reserve_port()
        self.start_program(PROGRAM, f"-redis.addr=redis://{HOST}:{self.port}", f"-redis.password={PASSWORD}",
                           f"-web.listen-address={HOST}:{port}", "-check-single-keys=feed",
                           "-check-single-streams=events", port=port)
        lines = self.fetch(port, "/metrics").splitlines()
        metrics = {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}
        expected = {
            "redis_up": 1,
            'redis_exporter_last_scrape_error{err=""}': 0,
            'redis_db_keys{db="db0"}': 3,
            'redis_db_keys_expiring{db="db0"}': 1,
            'redis_key_size{db="db0",key="feed"}': 3,
            'redis_stream_group_messages_pending{db="db0",group="audit",stream="events"}': 1,
            'redis_commands_total{cmd="rpush"}': 1,
            'redis_commands_failed_calls_total{cmd="incrby"}': 1,
            'redis_errors_total{err="WRONGTYPE"}': 1,
            "redis_blocked_clients": 0,
            "redis_expired_keys_total": 0,
            "redis_evicted_keys_total": 0,
            "redis_connected_slaves": 0,
        }
        self.assertEqual({name: metrics.get(name) for name in expected}, expected)
        for name in ("memory_used_bytes", "connected_clients", "commands_processed_total", "slowlog_length",
                     "net_input_bytes_total", "config_maxclients"):
            self.assertGreater(metrics.get(f"redis_{name}", 0), 0, name)
