"""Turn a sentence-transformers model into one that CTranslate2 runs, without torch.

CTranslate2's own converter loads the model through torch, so this fills its specification from
the safetensors file instead. The weights are stored as 8-bit integers, a quarter of the size.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (it teaches numpy bfloat16, in which some models are saved)
import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import EmbeddingsMerge
from pydantic import BaseModel
from safetensors import safe_open

from reviews.domain.errors import UserError

WEIGHTS, TOKENIZER, SHAPE = "model.safetensors", "tokenizer.json", "shape.json"
NEEDED = "config.json", TOKENIZER, WEIGHTS
OPTIONAL = "modules.json", "sentence_bert_config.json", "1_Pooling/config.json"
# Longer texts cost much more time, and their opening says what they are about.
MAX_TOKENS = 256

_FAMILIES = "bert", "roberta", "xlm-roberta"
_MODULES = "Transformer", "Pooling", "Normalize"
_ACTIVATIONS = {
    "gelu": specs.Activation.GELU,
    "gelu_new": specs.Activation.GELUTanh,
    "relu": specs.Activation.RELU,
}


class Shape(BaseModel):
    """What a converted model needs beside its weights and tokenizer."""

    dimensions: int
    max_tokens: int
    pools_first_token: bool
    """Otherwise a text's vector is the mean of its tokens' vectors."""


def convert(source: Path, target: Path) -> None:
    if missing := [name for name in NEEDED if not (source / name).is_file()]:
        raise UserError(f"It has no {' and no '.join(missing)}.")
    config, sentence, pooling = (
        _json(source / name, {})
        for name in ("config.json", "sentence_bert_config.json", "1_Pooling/config.json")
    )
    _refuse_others(config, _json(source / "modules.json", []), pooling)
    with safe_open(source / WEIGHTS, framework="numpy") as file:
        # A model that was saved with a head has its family's name before each weight's.
        names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in file.keys()}  # noqa: SIM118
        spec = _spec(config, lambda name: np.asarray(file.get_tensor(names[name]), np.float32))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)
    shape = Shape(
        dimensions=config["hidden_size"],
        max_tokens=min(sentence.get("max_seq_length") or MAX_TOKENS, MAX_TOKENS),
        pools_first_token=_pooling(pooling) == "cls",
    )
    (target / SHAPE).write_text(shape.model_dump_json())


def _json(file: Path, default: Any) -> Any:
    return json.loads(file.read_bytes()) if file.exists() else default


def _pooling(config: dict[str, Any]) -> str:
    """Name the model's pooling method. Older models have a flag for each method instead."""
    flags = [name.split("_", 2)[2] for name in config if "_mode_" in name and config[name]]
    named = config.get("pooling_mode") or "+".join(flags) or "mean"
    return str(named).removesuffix("_tokens").removesuffix("_token")


def _refuse_others(config: dict[str, Any], modules: list[Any], pooling: dict[str, Any]) -> None:
    """Refuse a model with unsupported parts, since its vectors would be silently wrong."""
    choices = [
        ("architecture", config.get("model_type"), _FAMILIES),
        ("position embedding", config.get("position_embedding_type", "absolute"), ["absolute"]),
        ("activation", config.get("hidden_act"), _ACTIVATIONS),
        ("pooling", _pooling(pooling), ["mean", "cls"]),
        *(("module", module["type"].rpartition(".")[2], _MODULES) for module in modules),
    ]
    for what, value, supported in choices:
        if value not in supported:
            raise UserError(f"Its {what} is {value}, and ocr-web runs only {', '.join(supported)}.")


def _spec(config: dict[str, Any], weight: Callable[[str], Any]) -> Any:
    def linear(part: Any, *names: str) -> None:
        part.weight = np.concatenate([weight(f"{name}.weight") for name in names])
        part.bias = np.concatenate([weight(f"{name}.bias") for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = (weight(f"{name}.LayerNorm.{end}") for end in ("weight", "bias"))

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=_ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    for part, name in zip(encoder.embeddings, ("word", "token_type"), strict=True):
        part.weight = weight(f"embeddings.{name}_embeddings.weight")
    # RoBERTa counts positions from just after its padding token's number.
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    encoder.position_encodings.encodings = weight("embeddings.position_embeddings.weight")[first:]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        together = (f"{at}.attention.self.{name}" for name in ("query", "key", "value"))
        linear(attention.linear[0], *together)
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    # Tokens are passed by number, so their names do not matter.
    spec.register_vocabulary(list(map(str, range(len(encoder.embeddings[0].weight)))))
    spec.config.unk_token = "0"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec
