"""A real ONNX embedding model of a few words, in which synonyms share a direction."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

SYNONYMS = [
    ["[UNK]"],
    ["good", "great", "superb", "lovely"],
    ["bad", "awful", "dreadful", "poor"],
    ["film", "movie", "picture"],
]
WORDS = [word for group in SYNONYMS for word in group]
WIDTH = 8


def word_vectors(seed=0):
    meanings = [index for index, group in enumerate(SYNONYMS) for _ in group]
    noise = np.random.default_rng(seed).normal(0, 0.05, (len(WORDS), WIDTH))
    return (np.eye(WIDTH)[meanings] + noise).astype(np.float32)


def write_tiny_model(folder, seed=0):
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordLevel",
            "unk_token": "[UNK]",
            "vocab": {word: index for index, word in enumerate(WORDS)},
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "tokens", WIDTH])],
        [numpy_helper.from_array(word_vectors(seed), "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    return folder
