"""As asked: the shortest routes to every farm, every day."""

import sys

import candidates

candidates.install(sys.argv[1], candidates.DISTANCE_ONLY)
