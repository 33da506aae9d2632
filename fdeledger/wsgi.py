"""The web service: pages, REST and MCP."""

import gc

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from . import database, logs

logs.configure()
gc.set_threshold(settings.WEB_GC_THRESHOLD)
database.prepare()
application = get_wsgi_application()
get_resolver().check()  # loads every view now, and not during the first request
