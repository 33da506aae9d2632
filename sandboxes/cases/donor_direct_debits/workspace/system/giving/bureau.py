import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

CONFIG = Path(__file__).resolve().parents[1] / "config/services.json"


def request(method, path, body=None):
    """Gives (status, reply), or (None, None) if the line went dead."""
    address = urlsplit(json.loads(CONFIG.read_text())["bureau"]["url"]).netloc
    connection = http.client.HTTPConnection(address, timeout=20)
    try:
        connection.request(method, path, None if body is None else json.dumps(body).encode())
        response = connection.getresponse()
        return response.status, json.loads(response.read())
    except (OSError, http.client.HTTPException):
        return None, None
    finally:
        connection.close()
