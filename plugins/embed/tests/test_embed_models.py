"""Models as they are published: their configuration, their outputs, and a hub that changes."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import onnx
import pytest
from huggingface_hub import constants, hf_api
from support.models import write_tiny_bert

import tagwell
from tagwell_embed import Embed
from tagwell_embed.bert import bert_to_onnx

TEXT = "the cat sat"


def vectors(model, text=TEXT, **settings):
    plugin = Embed(Embed.Settings(model=str(model), **settings))
    return plugin.extract(tagwell.Record(content=text))


def configure(folder, name, **keys):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(keys))


def export(folder):
    """As ONNX, with its weights in a second file and its first token as a second output."""
    config = json.loads((folder / "config.json").read_text())
    model = onnx.load_from_string(bert_to_onnx(folder / "model.safetensors", config))
    graph, name = model.graph, "sentence_embedding"
    graph.initializer.append(onnx.numpy_helper.from_array(np.array(0), "first"))
    graph.node.append(
        onnx.helper.make_node("Gather", [graph.output[0].name, "first"], [name], axis=1)
    )
    graph.output.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
    (folder / "onnx").mkdir()
    onnx.save(
        model, folder / "onnx/model.onnx", save_as_external_data=True, location="model.onnx_data"
    )


@pytest.fixture
def folder(tmp_path):
    return Path(write_tiny_bert(tmp_path / "model"))


class Hub(BaseHTTPRequestHandler):
    """Serves one folder as the head of every model."""

    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append(path)
        if path.startswith("/api/"):
            names = [each.relative_to(hub.folder).as_posix() for each in hub.folder.rglob("*.*")]
            listing = {
                "id": "a/b",
                "sha": hub.commit,
                "siblings": [{"rfilename": n} for n in names],
            }
            body = json.dumps(listing).encode()
        else:
            file = hub.folder / path.split("/", 5)[-1]
            body = file.read_bytes() if file.is_file() else b""
        self.send_response(200 if body else 404)
        self.send_header("X-Repo-Commit", hub.commit)
        self.send_header("X-Error-Code", "" if body else "EntryNotFound")
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.commit, server.requests = folder, "a" * 40, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    "keys",
    [{"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, {"pooling_mode": "cls"}],
)
def test_a_models_own_pooling_is_used_unless_one_is_set(folder, keys):
    (mean,), (cls,) = vectors(folder), vectors(folder, pooling="cls")
    configure(folder, "1_Pooling/config.json", **keys)
    (own,) = vectors(folder)
    assert own.values == cls.values != mean.values == vectors(folder, pooling="mean")[0].values
    assert own.model != mean.model


def test_a_pooling_that_is_not_supported_is_named(folder):
    configure(folder, "1_Pooling/config.json", pooling_mode_weightedmean_tokens=True)
    with pytest.raises(tagwell.PluginError, match="weightedmean"):
        vectors(folder)


def test_a_passage_longer_than_the_model_reads_is_split(folder):
    text = "The cat sat on the mat. " * 20
    assert len(vectors(folder, text)) == 1
    configure(folder, "sentence_bert_config.json", max_seq_length=128)
    parts = [text[each.start : each.end] for each in vectors(folder, text)]
    assert "".join(parts).split() == text.split()
    assert all(len(part.replace(" ", "")) <= 126 for part in parts)


def test_a_hubs_model_comes_with_its_weights_file_and_gives_its_pooled_output(hub, folder):
    (cls,) = vectors(folder, pooling="cls")
    export(folder)
    assert vectors("a/b")[0].values == pytest.approx(cls.values, abs=1e-4)


def test_new_weights_in_a_file_of_their_own_are_another_model(folder, tmp_path):
    export(folder)
    (before,) = vectors(folder)
    data = folder / "onnx/model.onnx_data"
    data.write_bytes(bytes(4) + data.read_bytes()[4:])
    assert vectors(folder)[0].model != before.model


def test_a_model_that_moved_on_the_hub_is_another_model(hub, folder, tmp_path):
    configure(folder, "1_Pooling/config.json", pooling_mode_cls_token=True)
    (first,) = vectors("a/b")
    assert first.values == vectors(folder)[0].values
    write_tiny_bert(folder, seed=1)
    hub.commit = "b" * 40
    hub.requests.clear()
    assert (vectors("a/b"), hub.requests) == ([first], [])
    shutil.rmtree(tmp_path / "cache")
    (second,) = vectors("a/b")
    assert second.model != first.model
