"""The web service: pages, REST and MCP."""

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from . import database, logs

logs.configure()
database.prepare()
application = get_wsgi_application()
get_resolver().check()  # loads every view now, and not during the first request
