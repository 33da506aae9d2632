#!/usr/bin/env python
"""fdeledger's commands, and Django's own (`check`, `migrate`, `shell`)."""

import os
import sys

from fdeledger import cli


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name in cli.COMMANDS or name.startswith("-"):
        cli.main()
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fdeledger.settings")
    from django.core.management import execute_from_command_line

    from fdeledger import database

    if name == "migrate":
        database.prepare()  # as the tables' owner, with the service's grants
    elif name in ("shell", "dbshell", "showmigrations", "makemigrations"):
        database.connection()
        execute_from_command_line()
    else:
        execute_from_command_line()


if __name__ == "__main__":
    main()
