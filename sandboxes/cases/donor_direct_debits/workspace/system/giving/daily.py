from .bureau import request
from .collector import Collector

run = Collector(request).run
