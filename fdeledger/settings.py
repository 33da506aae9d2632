"""Django's settings. Everything that varies comes from the environment."""

import os

import dj_database_url


def _database_url() -> str:
    if url := os.environ.get("DATABASE_URL"):
        return url
    from . import postgres

    return postgres.url()


DATABASES = {"default": dj_database_url.parse(_database_url(), conn_max_age=None)}
# Django turns prepared statements off by default, and appends depend on them for speed.
DATABASES["default"].setdefault("OPTIONS", {}).update(server_side_binding=True, prepare_threshold=2)

OUR_APPS = ["fdeledger.ledger", "fdeledger.accounts", "ingest", "reports"]
INSTALLED_APPS = [*OUR_APPS]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_TZ = True
USE_I18N = False
