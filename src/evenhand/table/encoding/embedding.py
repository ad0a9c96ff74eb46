"""Sentence embeddings, from a model in ONNX's format. They learn nothing from the table, so all folds share them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evenhand.errors import UserError
from evenhand.table.encoding.categories import as_levels

NETWORK, TOKENIZER = "onnx/model.onnx", "tokenizer.json"
MOST_TOKENS = 256
MOST_REMEMBERED = 500_000  # texts
PROBE = "The parcel came three days late."


@dataclass(frozen=True)
class Embedding:
    model: str  # its name on the hub, or its folder
    probe: np.ndarray  # what it made of a fixed sentence in training

    @classmethod
    def named(cls, model: str) -> "Embedding":
        folder = Path(model).expanduser()
        model = str(folder.resolve()) if folder.is_dir() else model
        return cls(model, _network(model).embed([PROBE])[0])

    def apply(self, values: pd.Series) -> np.ndarray:
        found, texts = pd.factorize(as_levels(values))
        vectors = _network(self.model).embed([*texts.tolist(), PROBE])
        if vectors[-1].shape != self.probe.shape or vectors[-1] @ self.probe < 0.999:
            raise UserError(f"{self.model} is not the embedding model that it was in training. Restore it, or retrain.")
        return vectors[found]


class _Network:
    def __init__(self, session: Any, tokenizer: Any) -> None:
        self.session, self.tokenizer = session, tokenizer
        self.remembered: dict[str, np.ndarray] = {}

    def embed(self, texts: list[str]) -> np.ndarray:
        if len(self.remembered) > MOST_REMEMBERED:
            self.remembered.clear()
        self.remembered |= {text: self._one(text) for text in texts if text not in self.remembered}
        return np.array([self.remembered[text] for text in texts])

    def _one(self, text: str) -> np.ndarray:
        """Text by text, with no padding, so that a row's vector does not depend on the rows beside it."""
        tokens = np.array(self.tokenizer.encode(text, padding=None, truncation=None).ids)
        tokens = np.append(tokens[:-1][: MOST_TOKENS - 1], tokens[-1:])[None].astype(np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        states = self.session.run(None, {wanted.name: inputs[wanted.name] for wanted in self.session.get_inputs()})[0]
        mean = states[0].mean(axis=0)
        return mean / np.linalg.norm(mean)


@cache
def _network(model: str) -> _Network:
    try:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer
    except ImportError as error:
        raise UserError(f"text.embedding needs {error.name}. Install Evenhand's `embedding` extra.") from error
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    try:
        network, tokenizer = (
            str(Path(model, name)) if Path(model).is_dir() else hf_hub_download(model, name)
            for name in (NETWORK, TOKENIZER)
        )
        return _Network(onnxruntime.InferenceSession(network, options), Tokenizer.from_file(tokenizer).compile())
    except Exception as error:  # the three libraries share no narrower class
        raise UserError(
            f"Cannot load text.embedding={model} ({str(error).splitlines()[0]}). Name a model on the Hugging Face hub, "
            f"or a folder, that holds {NETWORK} and {TOKENIZER}, such as Xenova/all-MiniLM-L6-v2."
        ) from error
