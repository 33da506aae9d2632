"""The key that signs browser sessions."""

import os
import secrets

from ..errors import Invalid
from ..home import build_once, home, own_folder

_SHORTEST = 50


def secret_key(production: bool) -> str:
    """From the environment or, on loopback only, made once and kept in the home folder."""
    given = os.environ.get("FDELEDGER_SECRET_KEY", "")
    if given or production:
        if len(given) < _SHORTEST:
            raise Invalid(
                f"Set FDELEDGER_SECRET_KEY to {_SHORTEST} or more random characters, such as the "
                "output of `openssl rand -hex 32`."
            )
        return given
    own_folder(home(), 0o711)
    folder = build_once(
        own_folder(home() / "web") / "secret",
        lambda draft: (draft / "key").write_text(secrets.token_hex(32)),
    )
    return (folder / "key").read_text()
