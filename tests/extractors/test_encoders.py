import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from benefitgraph.extractors import encoders
from benefitgraph.extractors.encoders import Embedder, choose_device, load_encoder
from benefitgraph.kg.errors import InputError


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BENEFITGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_embeddings_are_unit_vectors_that_follow_meaning():
    vectors = Embedder().embed(["teeth cleaning", "wheelchair rental", "dental prophylaxis"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.2
    assert Embedder().embed([]).shape == (0, vectors.shape[1])


def test_cached_texts_need_no_encoder(monkeypatch):
    first = Embedder().embed(["crown", "bridge"])
    monkeypatch.delattr(encoders, "load_encoder")
    assert np.array_equal(Embedder().embed(["bridge", "crown", "bridge"]), first[[1, 0, 1]])


def test_a_damaged_cache_does_not_fail_the_work(empty_cache):
    empty_cache.mkdir()
    (empty_cache / "embeddings.sqlite").write_text("not a database " * 100)
    assert Embedder().embed(["crown"]).shape == (1, 384)


def test_a_warm_start_is_silent_and_opens_no_connection():
    # In a process of its own, since threads that other tests leave behind may connect too.
    program = """
import sys
sys.addaudithook(lambda event, details: event == "socket.connect" and print(details[1]))
from benefitgraph.extractors.encoders import load_encoder
print(load_encoder().revision)
"""
    revision = load_encoder().revision
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{revision}\n", "")


def test_an_unreachable_hub_is_explained(tmp_path):
    # The port is ours and nothing listens on it, so the connection is refused.
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{reserved.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        script = "from benefitgraph.extractors.encoders import load_encoder; load_encoder()"
        done = subprocess.run(
            [sys.executable, "-c", script], env=os.environ | hub, capture_output=True, text=True
        )
    message = done.stderr.splitlines()[-1]
    assert "InputError" in message
    assert "could not be downloaded from the Hugging Face hub" in message


def test_a_folder_with_pickled_weights_is_refused(tmp_path):
    import torch

    encoder = load_encoder()
    encoder.tokenizer.save_pretrained(tmp_path)
    encoder.network.config.save_pretrained(tmp_path)
    torch.save({}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        load_encoder(str(tmp_path))


def test_a_mistyped_folder_is_explained():
    with pytest.raises(InputError, match="neither a folder nor a model"):
        load_encoder("no/such/folder")


def test_a_missing_device_is_explained():
    with pytest.raises(InputError, match='"cuda:99" is not available'):
        choose_device("cuda:99")
