"""Django's settings. Everything that varies comes from the environment.

Every command loads this file, so it imports little and touches no disk.
"""

import os
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
from django.utils.functional import SimpleLazyObject

from .errors import Invalid


def _database_url() -> str:
    if url := os.environ.get("DATABASE_URL"):
        return url
    from . import postgres

    return postgres.url()


def _count(variable: str, default: int) -> int:
    given = os.environ.get(variable) or str(default)
    if not given.isdecimal() or int(given) < 1:
        raise Invalid(f"{variable} must be a whole number from 1, not {given!r}.")
    return int(given)


def _secret_key() -> str:
    from .accounts.secret import secret_key

    return secret_key(production=bool(PUBLIC_URL))


DATABASES = {"default": dj_database_url.parse(_database_url(), conn_max_age=None)}
# Django turns prepared statements off by default, and appends depend on them for speed.
DATABASES["default"].setdefault("OPTIONS", {}).update(server_side_binding=True, prepare_threshold=2)

OUR_APPS = ["fdeledger.ledger", "fdeledger.accounts", "ingest", "reports"]
INSTALLED_APPS = [
    *OUR_APPS,
    "ingest.workbench",
    "reports.console",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_TZ = True
USE_I18N = False
LOGGING_CONFIG = None  # services call `logs.configure`

ROOT_URLCONF = "fdeledger.urls"
MIDDLEWARE = [
    "fdeledger.monitoring.observe",
    "fdeledger.middleware.finish_reading",
    "django.middleware.security.SecurityMiddleware",
    "fdeledger.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)

_HERE = Path(__file__).parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_HERE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "fdeledger.accounts.pages.context",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_HERE / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no `collectstatic` step

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 12},
    },
]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.ScryptPasswordHasher"]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
SESSION_COOKIE_NAME = "fdeledger_session"
SECRET_KEY = SimpleLazyObject(_secret_key)

REQUESTS_A_MINUTE = _count("FDELEDGER_REQUESTS_A_MINUTE", 6000)  # for each token or person
SIGN_INS_A_MINUTE = 10  # for each name
PRACTICE_RUNS_A_MINUTE = 20  # for each account
WEB_THREADS = _count("FDELEDGER_WEB_THREADS", 32)  # each keeps a database connection
# With Python's 700, a long run's page sets off searches of the whole heap for cycles.
WEB_GC_THRESHOLD = 50_000
MODEL_ADDRESSES = os.environ.get("FDELEDGER_MODEL_ADDRESSES", "").replace(",", " ").split()
METRICS_TOKEN = os.environ.get("FDELEDGER_METRICS_TOKEN")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "fdeledger.api.schema.OperationSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "fdeledger",
    "DESCRIPTION": "Auditable evaluation of AI agents on customer delivery.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "POSTPROCESSING_HOOKS": [],
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
}

# A public address turns production settings on. An HTTPS proxy must then stand in front.
PUBLIC_URL = os.environ.get("FDELEDGER_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme != "https" or not _public.hostname or _public.path:
        raise Invalid(f"FDELEDGER_URL must be like https://example.com, not {PUBLIC_URL!r}.")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
