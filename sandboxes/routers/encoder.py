"""The sentence encoder behind the `local` router: where its files are, and running it."""

import contextlib
import functools
import hashlib
import json
import os
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fdeledger.errors import HarnessFault
from fdeledger.home import build_once, home, own_folder

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FOLDER_VARIABLE = "FDELEDGER_ENCODER"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
# The router's thresholds belong to these weights, and runs are comparable only if all use them.
SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
REMEDY = (
    f"Set {FOLDER_VARIABLE} to a folder with {WEIGHTS} and {TOKENIZER} from {MODEL} "
    f"(revision {REVISION[:7]}), or choose the `patterns` or `model` router."
)

DIMENSIONS = 384

Vector = NDArray[np.float32]


def _download(draft: Path) -> None:
    from huggingface_hub import hf_hub_download

    for name in SHA256:
        try:
            fetched = hf_hub_download(MODEL, name, revision=REVISION)
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            raise HarnessFault(
                f"The `local` router could not download {MODEL} ({type(error).__name__}). {REMEDY}"
            ) from error
        (draft / name).parent.mkdir(exist_ok=True)
        (draft / name).write_bytes(_read(Path(fetched), name))


def _read(path: Path, name: str) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise HarnessFault(
            f"The `local` router cannot read {path}: {error.strerror}. {REMEDY}"
        ) from error
    if hashlib.sha256(data).hexdigest() != SHA256[name]:
        raise HarnessFault(f"{path} is not the file that the `local` router needs. {REMEDY}")
    return data


def folder() -> Path:
    """The folder that the user named, else the installation's copy, downloaded on first use."""
    if named := os.environ.get(FOLDER_VARIABLE):
        return Path(named).expanduser()
    return build_once(own_folder(home(), 0o711) / f"encoder-{REVISION[:12]}", _download)


class Encoder:
    def __init__(self, source: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        weights, tokenizer = (_read(source / name, name) for name in (WEIGHTS, TOKENIZER))
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self.embed = functools.lru_cache(maxsize=16384)(self._embed)

    def _embed(self, text: str) -> Vector:
        """A unit vector for the text's first 128 tokens.

        One text at a time: quantisation scales by the batch, so neighbours would move the result.
        """
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: Vector = self._session.run(None, feed)[0][0].mean(axis=0)
        return mean / np.float32(np.linalg.norm(mean))

    def embed_kept(self, texts: tuple[str, ...]) -> Vector:
        """A row for each text. Kept on disk, since every `ask` is a new process that needs them."""
        key = hashlib.sha256(json.dumps([REVISION, texts]).encode()).hexdigest()
        path = home() / "embeddings" / key
        with contextlib.suppress(OSError, ValueError):  # missing or cut short: make it again
            return np.fromfile(path, np.float32).reshape(len(texts), DIMENSIONS)
        rows = np.array([self.embed(text) for text in texts])
        with contextlib.suppress(OSError):  # a full or read-only disk costs only time
            path.parent.mkdir(0o700, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
                draft.write(rows.tobytes())
            os.replace(draft.name, path)
        return rows


_load = functools.cache(Encoder)


def load() -> Encoder:
    return _load(folder())
