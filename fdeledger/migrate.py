"""Run as the tables' owner: apply migrations, then grant the service's role what it needs."""

import sys

import django
from django.core.management import call_command
from django.db import transaction
from psycopg import sql

from .database import connection

_MIGRATION_LOCK = 0x66_64_65_6C

# A table with an `immutable` trigger is part of the ledger: the service may only add to it.
_TABLES = """
SELECT n.nspname, c.relname,
       EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'immutable')
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind = 'r' AND c.relowner = current_user::regrole
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
"""


def migrate(service: str) -> None:
    django.setup()
    owner = connection()
    owner.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    # One transaction, so that nobody finds the tables without their grants.
    with transaction.atomic():
        call_command("migrate", verbosity=0, skip_checks=True)
        if service == owner.info.user:
            return
        for schema, table, immutable in owner.execute(_TABLES).fetchall():
            grants = sql.SQL(
                "GRANT USAGE ON SCHEMA {schema} TO {role};"
                "GRANT USAGE ON ALL SEQUENCES IN SCHEMA {schema} TO {role};"
                "GRANT {rights} ON {table} TO {role}"
            ).format(
                schema=sql.Identifier(schema),
                table=sql.Identifier(schema, table),
                role=sql.Identifier(service),
                rights=sql.SQL("SELECT, INSERT" if immutable else "SELECT, INSERT, UPDATE, DELETE"),
            )
            owner.execute(grants)


if __name__ == "__main__":
    migrate(sys.argv[1])
