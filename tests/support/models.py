"""A BERT of a few kilobytes with random weights, for tests that need a model but no meaning."""

import json
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WIDTH = 16


def write_tiny_bert(folder, *, seed=0, classifier=False):
    folder.mkdir(parents=True, exist_ok=True)
    letters = string.ascii_lowercase + string.digits
    tokens = ["[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{each}" for each in letters)]
    tokenizer = Tokenizer(models.WordPiece({token: n for n, token in enumerate(tokens)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=[{"ids": [1]}, {"seq": "A"}], pair=[{"ids": [1]}, {"seq": "A"}, {"seq": "B"}]
    )
    tokenizer.save(str(folder / "tokenizer.json"))

    layer = "encoder.layer.0"
    dense = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
    dense += [f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    shapes = dict.fromkeys([*dense, "pooler.dense"], (WIDTH, WIDTH))
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes[f"{name}.LayerNorm"] = (WIDTH,)
    for table, rows in (("word", len(tokens)), ("token_type", 2), ("position", 512)):
        shapes[f"embeddings.{table}_embeddings"] = (rows, WIDTH)
    if classifier:
        shapes["classifier"] = (1, WIDTH)
    chance = np.random.default_rng(seed)
    tensors = {}
    for name, shape in shapes.items():
        tensors[f"{name}.weight"] = chance.normal(0, 0.3, shape).astype(np.float32)
        tensors[f"{name}.bias"] = np.zeros(shape[0], np.float32)
    save_file(tensors, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)
