"""Running a transformer on ONNX Runtime. `embed` and `rerank` share this."""

import json
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagwell_embed.files import WEIGHTS, ModelFiles
from tagwell_embed.outages import Outage

Floats = NDArray[np.float32]
Text = str | tuple[str, str]

MAX_TOKENS = 512
# A model that pools its tokens itself, and may project the result, gives it under this name.
POOLED_OUTPUT = "sentence_embedding"
MAX_THREADS = 8


class Transformer:
    """A model that is loaded on first use. It may be shared between threads.

    Args:
        model: A name on the Hugging Face hub, or the path of a folder.
        revision: The branch, tag or commit of a model on the hub.
    """

    def __init__(self, model: str, revision: str | None) -> None:
        self.files = ModelFiles(model, revision)
        self._lock = threading.Lock()
        self._loaded: _Model | None = None
        self._outage = Outage(model)

    def run(self, texts: Sequence[Text], reduce: Callable[[Floats], Floats]) -> list[Floats]:
        """The model's output for each text or pair of texts, passed through `reduce`.

        Texts run one at a time. That wastes nothing on padding, and an int8 model's result would
        otherwise depend on the rest of the batch.
        """
        if not texts:
            return []
        forward = self._load_once().forward
        if len(texts) == 1:
            return [reduce(forward(texts[0]))]
        # Unlike an executor's, this pool's threads never keep the process from ending.
        from multiprocessing.pool import ThreadPool

        with ThreadPool(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
            return pool.map(lambda text: reduce(forward(text)), texts, chunksize=1)

    def reads_whole(self, text: str) -> bool:
        """Whether `text` has no more tokens than the model reads."""
        return self._load_once().reads_whole(text)

    def _load_once(self) -> "_Model":
        with self._lock, self._outage.guard():
            self._loaded = self._loaded or _Model(self.files)
            return self._loaded


def _graph(files: ModelFiles) -> Path | bytes:
    weights = files.first_of(*WEIGHTS)
    if weights.suffix == ".onnx":
        return files.onnx_graph()
    config = json.loads(files.first_of("config.json").read_bytes())
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        # Another program may have put these weights in the cache, though the hub has ONNX too.
        return files.onnx_graph()
    from tagwell_embed.bert import bert_to_onnx

    return bert_to_onnx(weights, config)


class _Model:
    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        graph = _graph(files)
        self._tokenizer = Tokenizer.from_file(str(files.first_of("tokenizer.json"))).compile()
        self._most_tokens = files.config.get("max_seq_length") or MAX_TOKENS
        self._truncation = Truncation(self._most_tokens)
        options = onnxruntime.SessionOptions()
        # The runtime's own threads would spin while idle, and would not survive a fork.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = POOLED_OUTPUT if POOLED_OUTPUT in outputs else outputs[0]

    def reads_whole(self, text: str) -> bool:
        return len(self._tokenizer.encode(text, padding=None, truncation=None)) <= self._most_tokens

    def forward(self, text: Text) -> Floats:
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        inputs = {
            "input_ids": tokens.ids,
            "token_type_ids": tokens.type_ids,
            "attention_mask": tokens.attention_mask,
            "position_ids": list(range(len(tokens))),
        }
        feed = {name: np.array([inputs[name]], np.int64) for name in self._inputs}
        result: Floats = self._session.run([self._output], feed)[0][0]
        return result
