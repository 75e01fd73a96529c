"""Runs the server that $SCORIA_SERVER names, for the tests of real clients."""

import os
import pathlib
import signal
import socket
import subprocess
import tempfile
import time
import unittest

import redis

HOST = "127.0.0.1"
PASSWORD = "sesame"
TIMEOUT_S = 60


class ServerTestCase(unittest.TestCase):
    """Gives each test a fresh server, and fails the test unless that server stops cleanly."""

    def setUp(self):
        self.directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory(prefix="scoria-test-")))
        (self.directory / "data").mkdir()
        self.port = self.reserve_port()
        self.addCleanup(self._stop, signal.SIGTERM, 0)
        self._start()

    def reserve_port(self):
        # Bound but not listening: the port stays ours across restarts, and a server can still take it.
        reservation = self.enterContext(socket.socket())
        reservation.bind((HOST, 0))
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return reservation.getsockname()[1]

    def connect(self, **options):
        client = redis.Redis(HOST, self.port, password=PASSWORD, socket_timeout=TIMEOUT_S, **options)
        self.addCleanup(client.connection_pool.disconnect)
        return client

    def more_settings(self):
        return {}

    def crash_and_restart(self):
        self._stop(signal.SIGKILL, -signal.SIGKILL)
        self._start()

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, "gave up waiting")
            time.sleep(0.01)

    def _start(self):
        program = os.environ["SCORIA_SERVER"]
        settings = {"bind": HOST, "port": self.port, "dir": self.directory / "data", "requirepass": PASSWORD}
        settings.update(self.more_settings())
        if program.endswith("redis-server"):
            settings["appendonly"] = "yes"
        arguments = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
        with open(self.directory / "output", "wb") as output:
            self.process = subprocess.Popen([program, *arguments], stdout=output, stderr=output)
        self.wait_until(self._is_serving)

    def _is_serving(self):
        self.assertIsNone(self.process.poll(), self._output())
        try:
            return self.connect().ping()
        except redis.ConnectionError:
            return False

    def _stop(self, signal_number, expected_status):
        self.process.send_signal(signal_number)
        try:
            self.assertEqual(self.process.wait(TIMEOUT_S), expected_status, self._output())
        finally:
            self.process.kill()

    def _output(self):
        return (self.directory / "output").read_text(errors="replace")
