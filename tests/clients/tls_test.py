"""TLS, through redis-cli, redis-py and Python's ssl, with certificates made for the run."""

import os
import pathlib
import shutil
import socket
import ssl
import subprocess
import tempfile

import redis

from server import HOST, PASSWORD, TIMEOUT_S, ServerTestCase

MEGABYTE = 1 << 20


class TlsTest(ServerTestCase):
    @classmethod
    def setUpClass(cls):
        cls.files = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="scoria-test-")))

        def openssl(arguments):
            subprocess.run(["openssl", *arguments.split()], cwd=cls.files, check=True, capture_output=True)

        new = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={0} -keyout {0}.key -out {0}.crt"
        for name in ("ca", "stranger"):
            openssl(new.format(name))
        for name in ("server", "renewed", "client"):
            openssl(f"{new.format(name)} -CA ca.crt -CAkey ca.key -addext subjectAltName=IP:{HOST}")
        openssl("pkey -in server.key -aes256 -passout pass:hunter2 -out locked.key")
        (cls.files / "authorities").mkdir()
        shutil.copy(cls.files / "ca.crt", cls.files / "authorities")
        openssl("rehash authorities")

    def more_settings(self):
        self.tls_port = self.reserve_port()
        for suffix in ("crt", "key"):
            shutil.copy(self.file(f"server.{suffix}"), self.directory)
        return {"tls-port": self.tls_port, "tls-cert-file": self.directory / "server.crt",
                "tls-key-file": self.directory / "server.key", "tls-ca-cert-file": self.file("ca.crt")}

    def file(self, name):
        return str(self.files / name)

    def configure(self, *pairs):
        self.connect().execute_command("CONFIG SET", *pairs)

    def secure_client(self):
        client = redis.Redis(HOST, self.tls_port, password=PASSWORD, socket_timeout=TIMEOUT_S, ssl=True,
                             ssl_ca_certs=self.file("ca.crt"), ssl_certfile=self.file("client.crt"),
                             ssl_keyfile=self.file("client.key"))
        self.addCleanup(client.connection_pool.disconnect)
        return client

    def context(self, identity="client", version=ssl.TLSVersion.TLSv1_3):
        context = ssl.create_default_context(cafile=self.file("ca.crt"))
        context.minimum_version = context.maximum_version = version
        if identity:
            context.load_cert_chain(self.file(f"{identity}.crt"), self.file(f"{identity}.key"))
        return context

    def dial(self, source=HOST):
        return self.enterContext(socket.create_connection((HOST, self.tls_port), TIMEOUT_S, (source, 0)))

    def shake_hands(self, context, source=HOST, **options):
        return self.enterContext(context.wrap_socket(self.dial(source), server_hostname=HOST, **options))

    def log_in(self, context=None, **options):
        stream = self.shake_hands(context or self.context(), **options)
        stream.sendall(f"AUTH {PASSWORD}\r\n".encode())
        self.assertEqual(stream.recv(100), b"+OK\r\n")
        return stream

    def assert_refused(self, context):
        with self.assertRaises((ssl.SSLError, ConnectionError)):
            self.log_in(context)

    def server_name(self):
        return self.log_in().getpeercert()["subject"][0][0][1]

    def test_redis_cli(self):
        result = subprocess.run(
            ["redis-cli", "-h", HOST, "-p", str(self.tls_port), "--tls", "--cacert", self.file("ca.crt"),
             "--cert", self.file("client.crt"), "--key", self.file("client.key")],
            env={**os.environ, "REDISCLI_AUTH": PASSWORD}, input="SET k v\nGET k\n", capture_output=True, text=True,
            timeout=TIMEOUT_S, check=True)
        self.assertEqual(result.stdout.split(), ["OK", "v"])

    def test_large_values_pipelines_and_messages(self):
        client = self.secure_client()
        value = os.urandom(3 * MEGABYTE)
        client.set("large", value)
        self.assertEqual(client.get("large"), value)
        pipeline = client.pipeline(transaction=False)
        for _ in range(5000):
            pipeline.incr("count")
        self.assertEqual(pipeline.execute(), list(range(1, 5001)))
        listener = client.pubsub()
        listener.subscribe("news")
        self.assertEqual(listener.get_message(timeout=TIMEOUT_S)["type"], "subscribe")
        client.publish("news", value)
        self.assertEqual(listener.get_message(timeout=TIMEOUT_S)["data"], value)

    def test_a_client_that_does_not_read_is_held_back(self):
        plain = self.connect()
        plain.set("k", b"x" * MEGABYTE)
        stream = self.log_in()
        stream.sendall(b"INCR done\r\nGET k\r\n" * 64 + b"QUIT\r\n")
        self.wait_until(lambda: plain.get("done"))
        # Enough durable writes for all of its own, had they not been waiting.
        for _ in range(128):
            plain.incr("other")
        self.assertLess(int(plain.get("done")), 64)
        replies = stream.makefile("rb").read()
        self.assertEqual(replies.count(b"x"), 64 * MEGABYTE)
        self.assertTrue(replies.endswith(b"+OK\r\n"))

    def test_client_certificates(self):
        anonymous, stranger = self.context(None), self.context("stranger")
        self.assert_refused(anonymous)
        self.assert_refused(stranger)
        self.configure("tls-auth-clients", "optional", "tls-ca-cert-file", "",
                       "tls-ca-cert-dir", self.file("authorities"))
        self.log_in(anonymous)
        self.log_in()
        self.assert_refused(stranger)
        self.configure("tls-auth-clients", "no")
        self.log_in(stranger)

    def test_protocols_ciphers_and_resumption(self):
        older = self.context(version=ssl.TLSVersion.TLSv1_2)
        self.configure("tls-ciphers", "ECDHE-ECDSA-AES128-GCM-SHA256", "tls-ciphersuites", "TLS_AES_128_GCM_SHA256")
        self.assertEqual(self.log_in().cipher()[0], "TLS_AES_128_GCM_SHA256")
        first = self.log_in(older)
        self.assertEqual(first.cipher()[0], "ECDHE-ECDSA-AES128-GCM-SHA256")
        self.assertTrue(self.log_in(older, session=first.session).session_reused)
        self.configure("tls-protocols", "tlsv1.3")
        self.assert_refused(older)

    def test_a_certificate_is_renewed_in_place(self):
        stream = self.log_in()
        for suffix in ("crt", "key"):
            shutil.copy(self.file(f"renewed.{suffix}"), self.directory / f"server.{suffix}")
        self.assertEqual(self.server_name(), "server")
        self.configure("tls-cert-file", str(self.directory / "server.crt"))
        self.assertEqual(self.server_name(), "renewed")
        stream.sendall(b"PING\r\n")
        self.assertEqual(stream.recv(100), b"+PONG\r\n")

    def test_bad_settings_are_explained_and_change_nothing(self):
        for name, value, complaint in (
            ("tls-cert-file", self.file("missing"), "No such file"),
            ("tls-cert-file", self.file("server.key"), "cannot read a PEM certificate"),
            ("tls-cert-file", self.file("authorities"), "is not a file"),
            ("tls-key-file", self.file("client.key"), "is not the certificate's PEM key"),
            ("tls-key-file", self.file("locked.key"), "tls-key-file-pass does not unlock it"),
            ("tls-ca-cert-file", "", "needs tls-ca-cert-file or tls-ca-cert-dir"),
            ("tls-ciphers", "nothing", "none can be used"),
            ("tls-protocols", "TLSv1", "TLSv1.2, TLSv1.3"),
        ):
            with self.assertRaisesRegex(redis.ResponseError, complaint):
                self.configure(name, value)
        self.assertEqual(self.server_name(), "server")
        self.configure("tls-key-file", self.file("locked.key"), "tls-key-file-pass", "hunter2")
        self.assertEqual(self.server_name(), "server")

    def test_a_bad_file_stops_the_start(self):
        result = subprocess.run(
            [os.environ["SCORIA_SERVER"], "--port", "0", "--tls-port", str(self.reserve_port()),
             "--dir", self.directory / "other", "--tls-cert-file", self.file("server.crt")],
            capture_output=True, text=True, timeout=TIMEOUT_S)
        self.assertEqual((result.returncode, result.stderr), (1, "scoria-server: tls-port needs tls-key-file\n"))

    def test_plain_text_and_unfinished_handshakes_are_dropped(self):
        self.configure("tls-handshake-timeout", 1)
        established, silent, partial, plain = self.log_in(), self.dial(), self.dial(), self.dial()
        partial.sendall(b"\x16\x03\x01")
        plain.sendall(b"PING\r\n")
        for connection in (plain, silent, partial):
            self.assertNotIn(b"NOAUTH", connection.makefile("rb").read())
        established.sendall(b"PING\r\n")
        self.assertEqual(established.recv(100), b"+PONG\r\n")

    def test_protected_mode_answers_after_the_handshake(self):
        self.configure("requirepass", "")
        answer = self.shake_hands(self.context(), source="127.0.0.2").makefile("rb").read()
        self.assertRegex(answer, b"^-DENIED [^\n]*\n$")
