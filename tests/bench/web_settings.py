"""The product's settings, with one more address."""

from fdeledger.settings import *  # noqa: F403

ROOT_URLCONF = "tests.bench.web_urls"
