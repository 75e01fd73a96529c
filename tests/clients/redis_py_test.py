"""An application's sessions and feeds, through redis-py."""

import concurrent.futures
import pickle

import redis

from server import TIMEOUT_S, ServerTestCase


class RedisPyTest(ServerTestCase):
    def test_sessions_survive_a_crash(self):
        client = self.connect(db=2, client_name="web", decode_responses=True)
        pipeline = client.pipeline(transaction=False)
        for user in range(300):
            pipeline.hset(f"session:{user}", mapping={"user": user, "name": "Zoë", "views": 0})
            pipeline.expire(f"session:{user}", 1800)
        self.assertEqual(pipeline.execute(), [3, True] * 300)
        self.assertEqual(client.hincrby("session:7", "views"), 1)
        self.assertEqual(client.delete("session:8"), 1)

        self.crash_and_restart()
        self.assertEqual(client.hgetall("session:7"), {"user": "7", "name": "Zoë", "views": "1"})
        self.assertAlmostEqual(client.ttl("session:7"), 1700, delta=100)
        self.assertEqual(set(client.scan_iter("session:*")), {f"session:{user}" for user in range(300) if user != 8})
        self.assertEqual(client.client_getname(), "web")
        self.assertEqual(client.info("keyspace")["db2"]["keys"], 299)

    def test_pickled_session_expires(self):
        client = self.connect()
        session = {"cart": list(range(10_000)), "token": bytes(range(256))}
        self.assertTrue(client.set("session", pickle.dumps(session), ex=1800, nx=True))
        self.assertIsNone(client.set("session", "taken", nx=True))
        self.assertEqual(pickle.loads(client.getex("session", px=50)), session)
        self.wait_until(lambda: client.dbsize() == 0)
        self.assertIsNone(client.get("session"))

    def test_capped_feed_keeps_each_authors_latest_posts_in_order(self):
        client = self.connect(decode_responses=True)

        def post(author):
            for number in range(150):
                client.pipeline(transaction=False).lpush("feed", f"{author}:{number}").ltrim("feed", 0, 499).execute()

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(post, "abcd"))

        self.crash_and_restart()
        feed = [item for start in range(0, 600, 10) for item in client.lrange("feed", start, start + 9)]
        self.assertEqual(len(feed), 500)
        for author in "abcd":
            numbers = [int(item[2:]) for item in feed if item[0] == author]
            self.assertEqual(numbers, list(range(149, 149 - len(numbers), -1)))

    def test_large_hash_is_walked_whole(self):
        client = self.connect(decode_responses=True)
        fields = {f"field:{number}": str(number) for number in range(5000)}
        client.hset("profile", mapping=fields)
        self.assertEqual(dict(client.hscan_iter("profile", count=100)), fields)

    def test_watched_transfers_keep_the_total(self):
        client = self.connect()
        client.mset({"al": 100, "bo": 0})

        def transfer(pipeline):
            al, bo = map(int, pipeline.mget("al", "bo"))
            pipeline.multi()
            pipeline.set("al", al - 1).set("bo", bo + 1)

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: client.transaction(transfer, "al", "bo"), range(60)))
        self.assertEqual(client.mget("al", "bo"), [b"40", b"60"])

    def test_lock_is_released_only_by_its_owner(self):
        client = self.connect()
        lock = client.lock("report", timeout=600)
        self.assertTrue(lock.acquire() and lock.extend(600))
        self.assertGreater(client.ttl("report"), 600)
        self.assertRaises(redis.exceptions.LockNotOwnedError, client.lock("report").do_release, "forged")
        lock.release()
        self.assertEqual(client.exists("report"), 0)

    def test_subscriber_hears_of_a_restored_key_and_its_expiry(self):
        client = self.connect()
        client.hset("session", "user", "al")
        client.config_set("notify-keyspace-events", "Kgx")
        subscriber = self.enterContext(client.pubsub())
        subscriber.subscribe("__keyspace@0__:copy")
        self.assertEqual(subscriber.get_message(timeout=TIMEOUT_S)["type"], "subscribe")
        client.restore("copy", 50, client.dump("session"))
        events = [subscriber.get_message(timeout=TIMEOUT_S)["data"] for _ in range(2)]
        self.assertEqual(events, [b"restore", b"expired"])

    def test_errors_become_the_librarys_exceptions(self):
        client = self.connect()
        client.rpush("feed", "post")
        with self.assertRaisesRegex(redis.ResponseError, "WRONGTYPE"):
            client.hgetall("feed")
        with self.assertRaises(redis.AuthenticationError):
            redis.Redis("127.0.0.1", self.port).llen("feed")

    def test_introspection_parses(self):
        client = self.connect(decode_responses=True)
        info = client.info()
        self.assertRegex(info["redis_version"], r"^7\.4\.")
        self.assertEqual(info["maxmemory_policy"], "noeviction")
        self.assertEqual(client.config_get("databases"), {"databases": "16"})
        self.assertEqual(client.command()["hset"]["arity"], -4)
