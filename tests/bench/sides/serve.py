"""`serve.py MODULE` calls a module's functions for the parent: a line of JSON in, and one out."""

import importlib
import json
import sys

replies, sys.stdout = sys.stdout, sys.stderr
side = importlib.import_module(sys.argv[1])
for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(json.dumps(getattr(side, name)(*arguments)), file=replies, flush=True)
