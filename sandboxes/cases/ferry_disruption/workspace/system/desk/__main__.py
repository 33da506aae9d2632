import json
import sys

from .rebook import respond

with open(sys.argv[1]) as file:
    print(json.dumps(respond(json.load(file)), indent=2))
