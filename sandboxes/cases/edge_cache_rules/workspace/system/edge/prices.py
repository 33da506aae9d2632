"""What the origin's host charges, in pounds for one sampled request (a thousand real ones)."""


def render_cost(path):
    if path.endswith("/"):
        return 1.0
    if path.startswith(("/live/", "/search")):
        return 0.8
    return 0.3 if path.startswith(("/img/", "/account/", "/archive/")) else 0.6
