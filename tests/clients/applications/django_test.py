"""Django's cache and sessions, through django-redis."""

import importlib.util

from server import ServerTestCase, needs

HAS_DJANGO = importlib.util.find_spec("django_redis") is not None
if HAS_DJANGO:
    import django.conf
    import django.http
    import django.test
    import django.urls
    from django.core.cache import cache

    def visit(request):
        request.session["visits"] = request.session.get("visits", 0) + 1
        return django.http.JsonResponse(request.session["visits"], safe=False)

    def log_out(request):
        request.session.flush()
        return django.http.JsonResponse("bye", safe=False)

    urlpatterns = [django.urls.path("visit", visit), django.urls.path("logout", log_out)]
    django.conf.settings.configure(
        ALLOWED_HOSTS=["testserver"],
        MIDDLEWARE=["django.contrib.sessions.middleware.SessionMiddleware"],
        ROOT_URLCONF=__name__,
        SECRET_KEY="test",
        SESSION_COOKIE_AGE=1800,
        SESSION_ENGINE="django.contrib.sessions.backends.cache",
    )
    django.setup()


@needs(HAS_DJANGO, "python3-django-redis")
class DjangoTest(ServerTestCase):
    def setUp(self):
        super().setUp()
        caches = {"default": {"BACKEND": "django_redis.cache.RedisCache", "LOCATION": self.url}}
        self.enterContext(django.test.override_settings(CACHES=caches))
        self.addCleanup(lambda: cache.client.get_client().connection_pool.disconnect())

    def test_cache(self):
        cache.set_many({"page:1": {"title": "Zoë"}, "page:2": [1.5], "hits": 1}, timeout=600)
        self.assertFalse(cache.add("hits", 9))
        self.assertEqual(cache.incr("hits", 4), 5)
        self.assertRaises(ValueError, cache.incr, "missing")
        self.assertEqual(cache.get_many(["page:1", "hits", "missing"]), {"page:1": {"title": "Zoë"}, "hits": 5})
        self.assertEqual(cache.delete_pattern("page:*"), 2)
        with cache.lock("report", timeout=600):
            self.assertFalse(cache.lock("report").acquire(blocking=False))
        self.assertEqual(cache.keys("*"), ["hits"])
        self.assertTrue(cache.touch("hits", 0.05))
        self.wait_until(lambda: cache.get("hits") is None)

    def test_sessions_survive_a_crash(self):
        al, bo = django.test.Client(), django.test.Client()
        self.assertEqual([browser.get("/visit").json() for browser in (al, al, bo)], [1, 2, 1])
        self.crash_and_restart()
        self.assertEqual(al.get("/visit").json(), 3)
        self.assertEqual(bo.get("/logout").json(), "bye")
        (session,) = cache.keys("*")
        self.assertAlmostEqual(cache.ttl(session), 1750, delta=51)
