"""Finding a model's files: in a folder, in the hub's local cache, or on the hub."""

import hashlib
import sys
from pathlib import Path

# In order of preference. The first is the fastest on a CPU, and the last has to be converted.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")
TIMEOUT_SECONDS = 30


class ModelFiles:
    """`model` is a folder if it is one or is written as a path, else a name on the hub."""

    def __init__(self, model: str, revision: str) -> None:
        self.model = model
        self._revision = revision
        is_path = model.startswith((".", "~")) or Path(model).is_absolute() or Path(model).is_dir()
        self._folder = Path(model).expanduser() if is_path else None

    def digest(self) -> str:
        """A hash of a folder's weights. A model on the hub is identified by name and revision."""
        if not self._folder or not (weights := self._on_disk(WEIGHTS)):
            return ""
        with weights.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def first_of(self, *names: str) -> Path:
        """The first of these files that the model has. It is downloaded if it is not on disk."""
        if found := self._on_disk(names):
            return found
        if self._folder:
            raise FileNotFoundError(f"{self._folder} has no {' or '.join(names)}")
        return self._download(names)

    def _on_disk(self, names: tuple[str, ...]) -> Path | None:
        if self._folder:
            return next(filter(Path.is_file, map(self._folder.joinpath, names)), None)
        from huggingface_hub import try_to_load_from_cache

        cached = (try_to_load_from_cache(self.model, n, revision=self._revision) for n in names)
        return next((Path(path) for path in cached if isinstance(path, str)), None)

    def _download(self, names: tuple[str, ...]) -> Path:
        from huggingface_hub import constants, hf_hub_download, model_info

        info = model_info(self.model, revision=self._revision, timeout=TIMEOUT_SECONDS)
        offered = {each.rfilename for each in info.siblings or ()}
        name = next((name for name in names if name in offered), None)
        if name is None:
            raise FileNotFoundError(f"it has no {' or '.join(names)}")
        print(
            f"tagwell: downloading {name} of {self.model} from the Hugging Face hub "
            f"into {constants.HF_HUB_CACHE}",
            file=sys.stderr,
        )
        return Path(hf_hub_download(self.model, name, revision=self._revision))
