"""Convert a bf16 SmolLM2 checkpoint to 8-bit GGUF with numpy alone: to_gguf.py DIR OUT"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Tensor = NDArray[np.float32]

QUANTIZATION = gguf.GGMLQuantizationType.Q8_0


def read_json(path: Path) -> Json:
    document: Json = json.loads(path.read_text("utf-8"))
    return document


def add_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    heads = config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, config: Json, checkpoint: Path) -> None:
    tokenizer = read_json(checkpoint / "tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {t["content"] for t in tokenizer["added_tokens"] if t["special"]}
    control, normal = gguf.TokenType.CONTROL, gguf.TokenType.NORMAL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([control if t in special else normal for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    template = read_json(checkpoint / "tokenizer_config.json")["chat_template"]
    writer.add_chat_template(template)


def read_tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """A safetensors file is a u64 header length, a JSON header, then raw data."""
    raw = np.memmap(path, np.uint8, "r")
    data_start = 8 + int(raw[:8].view("<u8")[0])
    header = json.loads(raw[8:data_start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, and only BF16 is supported")
        start, end = (data_start + offset for offset in entry["data_offsets"])
        high_halves = np.asarray(raw[start:end]).view("<u2").astype(np.uint32)
        yield name, (high_halves << 16).view(np.float32).reshape(entry["shape"])


def interleave(tensor: Tensor, heads: int) -> Tensor:
    """Hugging Face rotates the halves of a head; llama.cpp rotates adjacent pairs."""
    halves = tensor.reshape(heads, 2, -1, tensor.shape[1])
    return halves.swapaxes(1, 2).reshape(tensor.shape)


def add_tensors(writer: gguf.GGUFWriter, config: Json, checkpoint: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated_heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    for source_name, tensor in read_tensors(checkpoint / "model.safetensors"):
        if heads := rotated_heads.get(source_name.split(".")[-2]):
            tensor = interleave(tensor, heads)
        name = names.get_name(source_name, try_suffixes=(".weight",))
        if name is None:
            sys.exit(f"{source_name} has no name in GGUF")
        if tensor.ndim == 1:
            writer.add_tensor(name, tensor)
        else:
            quantized = gguf.quants.quantize(tensor, QUANTIZATION)
            writer.add_tensor(name, quantized, raw_dtype=QUANTIZATION)


def convert(checkpoint: Path, out: Path) -> None:
    config = read_json(checkpoint / "config.json")
    writer = gguf.GGUFWriter(out, "llama")
    add_architecture(writer, config)
    add_tokenizer(writer, config, checkpoint)
    add_tensors(writer, config, checkpoint)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
