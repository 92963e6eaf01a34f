"""Loads pretrained encoders, and embeds short texts. The product's only download happens here."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..kg.errors import InputError
from ..kg.files.cache import cache_folder

if TYPE_CHECKING:
    import torch

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_PINNED_REVISIONS = {DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"}
# No pickles and no code: loading an encoder must not run anything that its publisher wrote.
_FILES = [
    "config.json", "model*.safetensors", "model.safetensors.index.json", "tokenizer*",
    "special_tokens_map.json", "vocab.*", "merges.txt", "sp*.model", "sentencepiece*.model",
]  # fmt: skip
_HUB_TIMEOUT_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Encoder:
    """A hub model at one revision, or a folder, which has no revision."""

    name: str
    revision: str | None
    tokenizer: Any
    network: Any


def load_encoder(name: str = DEFAULT_ENCODER, revision: str | None = None) -> Encoder:
    """Loads from a folder or the local cache, and asks the hub only for what is not there."""
    with _quiet():
        if Path(name).is_dir():
            return _read(str(Path(name).resolve()), None, Path(name))
        revision = revision or _PINNED_REVISIONS.get(name)
        if folder := _cached(name, revision):
            # An interrupted download leaves a folder that only the hub can complete.
            with suppress(InputError):
                return _read(name, folder.name, folder)
        folder = _download(name, revision)
        return _read(name, folder.name, folder)


def choose_device(name: str | None = None) -> "torch.device":
    """The named device, else that of BENEFITGRAPH_DEVICE, else a GPU if there is one."""
    import torch

    name = name or os.environ.get("BENEFITGRAPH_DEVICE")
    if not name:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f'The device "{name}" is not available to this build of torch. Use "cpu".'
        ) from error


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):
        config = try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(config, str):
            return Path(config).parent
    return None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import errors, model_info, snapshot_download

    try:
        # Unlike the download, this call does not retry, so a dead hub is reported at once.
        model_info(name, revision=revision, timeout=_HUB_TIMEOUT_SECONDS)
        return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    except Exception as error:  # The hub's client raises from several unrelated families.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
            raise InputError(
                f'The encoder "{name}" is neither a folder nor a model that the Hugging Face hub '
                "lets you download. Check its name."
            ) from error
        raise InputError(
            f'The encoder "{name}" is not on this machine yet, and could not be downloaded from '
            f"the Hugging Face hub ({_first_line(error)}). Connect once, or copy the hub's cache "
            "from another machine and name it in HF_HOME. `extract --method rule` needs no encoder."
        ) from error


def _read(name: str, revision: str | None, folder: Path) -> Encoder:
    from transformers import AutoModel, AutoTokenizer

    safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        network = AutoModel.from_pretrained(folder, use_safetensors=True, dtype="float32", **safely)
        tokenizer = AutoTokenizer.from_pretrained(folder, **safely)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("its tokenizer has no vocabulary")
    except Exception as error:  # As above, with those of the file formats.
        raise InputError(
            f'The encoder "{name}" cannot be loaded ({_first_line(error)}). It needs a '
            "config.json, a tokenizer and safetensors weights, and no code of its own."
        ) from error
    return Encoder(name, revision, tokenizer, network.eval())


def _first_line(error: Exception) -> str:
    return str(error).strip().split("\n")[0].rstrip(".") or type(error).__name__


@contextmanager
def _quiet() -> Iterator[None]:
    """Keeps the libraries' progress bars and loading reports off the terminal."""
    from huggingface_hub.utils import logging as hub_logging
    from transformers.utils import logging

    levels = logging.get_verbosity(), hub_logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    hub_logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(levels[0])
        hub_logging.set_verbosity(levels[1])
        if had_bars:
            logging.enable_progress_bar()


class Embedder:
    """Unit vectors for short texts. The encoder is loaded only for texts that are not cached."""

    _BATCH_SIZE = 64
    _MAX_TOKENS = 128

    def __init__(self, name: str = DEFAULT_ENCODER) -> None:
        self._name = name

    def embed(self, texts: Sequence[str], *, remember: bool = True) -> np.ndarray:
        """One float32 row for each text. Without `remember`, nothing of them is written to disk."""
        if not texts:
            return self.embed([""])[:0]
        keys = {text: self._key(text) for text in texts}
        vectors: dict[str, np.ndarray] = {}
        with self._cache() as cache:
            for text, key in keys.items():
                for (blob,) in cache.execute("SELECT vector FROM vectors WHERE key = ?", (key,)):
                    vectors[text] = np.frombuffer(blob, np.float32)
        new = sorted((text for text in keys if text not in vectors), key=len)
        for first in range(0, len(new), self._BATCH_SIZE):
            batch = new[first : first + self._BATCH_SIZE]
            vectors.update(zip(batch, self._encode(batch), strict=True))
        with self._cache() as cache:
            rows = ((keys[text], vectors[text].tobytes()) for text in new if remember)
            cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return np.stack([vectors[text] for text in texts])

    def _key(self, text: str) -> bytes:
        source = f"{self._name}\n{_PINNED_REVISIONS.get(self._name)}\n{text}"
        return hashlib.sha256(source.encode(errors="replace")).digest()

    @contextmanager
    def _cache(self) -> Iterator[sqlite3.Connection]:
        """A cache that cannot be read or written costs time, and never fails the work."""
        table = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
        try:
            cache_folder().mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(cache_folder() / "embeddings.sqlite")
            connection.execute(table)
        except (OSError, sqlite3.Error):
            connection = sqlite3.connect(":memory:")
            connection.execute(table)
        with closing(connection), suppress(sqlite3.Error), connection:
            yield connection

    @cached_property
    def _encoder(self) -> Encoder:
        return load_encoder(self._name)

    def _encode(self, texts: list[str]) -> np.ndarray:
        import torch

        inputs = self._encoder.tokenizer(
            texts, padding=True, truncation=True, max_length=self._MAX_TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            states = self._encoder.network(**inputs).last_hidden_state
            summed = (states * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1)
            return torch.nn.functional.normalize(summed, dim=-1).numpy()
