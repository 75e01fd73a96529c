"""Runs the server that $SCORIA_SERVER names, for the tests of real clients."""

import os
import pathlib
import signal
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.request

import redis

HOST = "127.0.0.1"
PASSWORD = "sesame"
TIMEOUT_S = 60


def needs(is_installed, what):
    """Skips a test whose client is missing. CI must have them all."""
    if not is_installed and os.environ.get("CI") == "true":
        raise RuntimeError(f"CI must run every client, and lacks {what}")
    return unittest.skipUnless(is_installed, f"needs {what}; tools/test.sh installs it")


def web_opener(*handlers):
    return urllib.request.build_opener(urllib.request.ProxyHandler({}), *handlers)


class ServerTestCase(unittest.TestCase):
    """Gives each test a fresh server, and fails the test unless that server stops cleanly."""

    def setUp(self):
        self.directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory(prefix="scoria-test-")))
        (self.directory / "data").mkdir()
        self.port = self.reserve_port()
        self.url = f"redis://:{PASSWORD}@{HOST}:{self.port}/0"
        self.addCleanup(self._stop, signal.SIGTERM, 0)
        self._start()

    def reserve_port(self):
        # Bound but not listening: the port stays ours across restarts, and a server can still take it.
        reservation = self.enterContext(socket.socket())
        reservation.bind((HOST, 0))
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return reservation.getsockname()[1]

    def run_program(self, *command, stderr_is_empty=False):
        """Runs a program, with the server's address in $REDIS_URL, and returns its output. It must succeed."""
        result = subprocess.run([*map(str, command)], env={**os.environ, "REDIS_URL": self.url},
                                stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=TIMEOUT_S)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        if stderr_is_empty:
            self.assertEqual(result.stderr, "")
        return result.stdout

    def start_program(self, *command, port=None):
        """Starts one that runs, with its children, until the test ends. Waits until it listens on any `port`."""
        output = self.enterContext(tempfile.TemporaryFile("w+"))
        process = subprocess.Popen([*map(str, command)], env={**os.environ, "REDIS_URL": self.url},
                                   stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)

        def fail_if_dead():
            if process.poll():
                output.seek(0)
                self.fail(f"{command} failed: {output.read()}")

        def stop():
            fail_if_dead()
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

        def is_listening():
            fail_if_dead()
            with socket.socket() as probe:
                return probe.connect_ex((HOST, port)) == 0

        self.addCleanup(stop)
        if port is not None:
            self.wait_until(is_listening)
        return process

    def fetch(self, port, path, browser=web_opener()):
        with browser.open(f"http://{HOST}:{port}{path}", timeout=TIMEOUT_S) as response:
            return response.read().decode()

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
