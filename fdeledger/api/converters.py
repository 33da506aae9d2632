"""`<id:run>` in a URL pattern: a stream's id, as a string."""

from django.urls import register_converter
from django.urls.converters import StringConverter, UUIDConverter


class StreamId(StringConverter):
    regex = UUIDConverter.regex


register_converter(StreamId, "id")
