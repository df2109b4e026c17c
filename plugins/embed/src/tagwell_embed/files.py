"""Finding a model's files: in a folder, in the hub's local cache, or on the hub."""

import hashlib
import json
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

# In order of preference. The first is the fastest on a CPU, and the last has to be converted.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")
# How sentence-transformers says what a model pools, and how many tokens it reads.
CONFIGS = ("1_Pooling/config.json", "sentence_bert_config.json")
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
TIMEOUT_SECONDS = 30
# The key under which an ONNX graph names a file that holds its weights, as Protobuf writes it.
EXTERNAL_DATA_KEY = b"\n\x08location"


class ModelFiles:
    """`model` is a folder if it is one or is written as a path, else a name on the hub."""

    def __init__(self, model: str, revision: str | None) -> None:
        self.model = model
        is_path = model.startswith((".", "~")) or Path(model).is_absolute() or Path(model).is_dir()
        self._folder = Path(model).expanduser() if is_path else None
        # Its files are known and never change, so that naming it costs no look-up.
        self._is_default = model == DEFAULT_MODEL and revision is None and not is_path
        self._revision = DEFAULT_COMMIT if self._is_default else revision or "main"

    def identity(self) -> str:
        """Changes with whatever decides the model's output: its weights and its configuration."""
        if self._is_default:
            return ""
        configured = json.dumps(self.config, sort_keys=True) if self.config else ""
        if not self._folder:
            return (self._commit or "") + configured
        weights = self._on_disk(WEIGHTS)
        names = external_data(weights) if weights else []
        files = [weights, *map(weights.parent.joinpath, names)] if weights else []
        return "".join(map(_digest, filter(Path.is_file, files))) + configured

    @cached_property
    def config(self) -> dict[str, Any]:
        """The keys of those of `CONFIGS` that the model has."""
        if self._is_default:
            return {}
        if not self._folder:
            # Without them the identity differs, so vectors made meanwhile are derived again.
            with suppress(Exception):
                self._fetch_configs()
        paths = filter(None, (self._on_disk((name,)) for name in CONFIGS))
        return {
            key: value for path in paths for key, value in json.loads(path.read_bytes()).items()
        }

    def first_of(self, *names: str) -> Path:
        """The first of these files that the model has. It is downloaded if it is not on disk."""
        if found := self._on_disk(names):
            return found
        if self._folder:
            raise FileNotFoundError(f"{self._folder} has no {' or '.join(names)}")
        offered = {each.rfilename for each in self._listing.siblings or ()}
        name = next((name for name in names if name in offered), None)
        if name is None:
            raise FileNotFoundError(f"it has no {' or '.join(names)}")
        from huggingface_hub import constants

        print(
            f"tagwell: downloading {name} of {self.model} from the Hugging Face hub "
            f"into {constants.HF_HUB_CACHE}",
            file=sys.stderr,
        )
        return self._download(name)

    def onnx_graph(self) -> Path:
        """The model's ONNX file, with any files of weights that it names beside it."""
        graph = self.first_of(*WEIGHTS[:-1])
        place = "onnx/" if graph.parent.name == "onnx" and graph.parent != self._folder else ""
        for name in external_data(graph):
            self.first_of(place + name)
        return graph

    @cached_property
    def _commit(self) -> str | None:
        """What the revision stood for when it was downloaded, or else stands for on the hub."""
        if self._is_default:
            return DEFAULT_COMMIT
        with suppress(Exception):  # Loading the model will say what is wrong.
            return self._cached_commit or str(self._listing.sha)
        return None

    @cached_property
    def _cached_commit(self) -> str | None:
        from huggingface_hub import try_to_load_from_cache

        for name in ("tokenizer.json", "config.json", *WEIGHTS, *CONFIGS):
            path = try_to_load_from_cache(self.model, name, revision=self._revision)
            if isinstance(path, str):
                return Path(path).parents[name.count("/")].name
        return None

    @cached_property
    def _listing(self) -> Any:
        from huggingface_hub import model_info

        revision = self._cached_commit or self._revision
        return model_info(self.model, revision=revision, timeout=TIMEOUT_SECONDS)

    def _on_disk(self, names: tuple[str, ...]) -> Path | None:
        if self._folder:
            return next(filter(Path.is_file, map(self._folder.joinpath, names)), None)
        cached = map(self._in_cache, names)
        return next((Path(path) for path in cached if isinstance(path, str)), None)

    def _in_cache(self, name: str) -> object:
        """A path, None if the cache does not know, or its mark for a file that the hub lacks."""
        from huggingface_hub import try_to_load_from_cache

        return try_to_load_from_cache(self.model, name, revision=self._commit or self._revision)

    def _fetch_configs(self) -> None:
        from huggingface_hub.errors import EntryNotFoundError

        for name in CONFIGS:
            # The listing fails quickly with no network, where a download would try again.
            if self._commit and self._in_cache(name) is None and self._listing:
                with suppress(EntryNotFoundError):  # The cache notes that there is none.
                    self._download(name)

    def _download(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download

        # A first download goes by the revision's name, under which the cache then keeps its commit.
        path = Path(
            hf_hub_download(self.model, name, revision=self._cached_commit or self._revision)
        )
        if self._commit not in (None, *path.parts):
            raise FileNotFoundError("it changed on the hub during its download; start again")
        return path


def external_data(weights: Path) -> list[str]:
    """The files that an ONNX graph keeps its weights in, as a large model's does."""
    if weights.suffix != ".onnx" or EXTERNAL_DATA_KEY not in weights.read_bytes():
        return []
    import onnx

    tensors = onnx.load(weights, load_external_data=False).graph.initializer
    entries = (entry for tensor in tensors for entry in tensor.external_data)
    return sorted({entry.value for entry in entries if entry.key == "location"})


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
