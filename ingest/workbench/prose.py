"""Briefs and the customer's documents, from Markdown to HTML that can neither act nor fetch."""

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("js-default", {"maxNesting": 20}).disable(
    ["link", "image", "autolink", "reference"]
)


def render(text: str) -> SafeString:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h2" if token.tag == "h1" else "h3"  # the page has its own h1
        token.attrs.pop("style", None)  # a column's alignment, which the content policy refuses
    return SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
