#!/usr/bin/env python3
"""Audits two pretrained models, as they are and with a fault in one layer, and prints Markdown.

It needs transformers and Pillow, and downloads the models. It exits with 1 on a false alarm or a missed fault.
"""

import argparse
import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoModelForCausalLM, AutoModelForImageClassification, AutoTokenizer

from gpuconform.torch import Audit, audit

ROOT = Path(__file__).parents[1]
FAULTY_LAYERS = {
    "distilbert/distilgpt2": "transformer.h.3.mlp.c_proj",
    "microsoft/resnet-50": "resnet.encoder.stages.2.layers.1.layer.1.convolution",
}


class LostTerm(TorchDispatchMode):  # type: ignore[misc]
    """Within one module, the last channel of the weights counts as zero."""

    def __init__(self, module: torch.nn.Module) -> None:
        super().__init__()
        self._weight = module.weight

    def __torch_dispatch__(
        self, operator: Any, types: Any, positional: Sequence[Any] = (), keywords: Any = None
    ) -> Any:
        computes = operator in (torch.ops.aten.addmm.default, torch.ops.aten.convolution.default)
        operands = [self._short_weight() if computes and each is self._weight else each for each in positional]
        return operator(*operands, **keywords or {})

    def _short_weight(self) -> torch.Tensor:
        short = self._weight.clone()
        short.select(0 if short.ndim == 2 else 1, -1).zero_()
        return short


def load(name: str, dtype: torch.dtype, device: str) -> tuple[Any, dict[str, Any]]:
    if "resnet" in name:
        pixels = np.array(Image.open(ROOT / "docs/report.png").convert("RGB").resize((224, 224)))
        images = (torch.from_numpy(pixels).permute(2, 0, 1)[None].contiguous() / 255 - 0.45) / 0.225
        model = AutoModelForImageClassification.from_pretrained(name, dtype=dtype)
        return model.to(device), {"pixel_values": images.to(device, dtype)}
    tokenizer = AutoTokenizer.from_pretrained(name, pad_token="<|endoftext|>")
    text = (ROOT / "src/README.md").read_text()
    # Texts of two lengths, so that the mask is a tensor.
    tokens = tokenizer([text[-900:], text[-300:]], padding=True, return_tensors="pt")
    return AutoModelForCausalLM.from_pretrained(name, dtype=dtype).to(device), dict(tokens.to(device))


def audited(model: Any, inputs: dict[str, Any], fault: AbstractContextManager[object]) -> Audit:
    with torch.no_grad(), fault, audit() as findings:
        model(**inputs)
    return findings


def measure(name: str, dtype: torch.dtype, options: argparse.Namespace) -> bool:
    model, inputs = load(name, dtype, options.device)
    start = time.perf_counter()
    sound = audited(model, inputs, nullcontext())
    seconds = time.perf_counter() - start
    faulty = audited(model, inputs, LostTerm(model.get_submodule(FAULTY_LAYERS[name])))
    is_pinned = [each.module for each in faulty.failures] == [FAULTY_LAYERS[name]]
    of_our_ops = sum(count for (_, why), count in sound.not_judged.items() if "has no such op" not in why)
    remarks = sum(bool(each.remarks) for each in sound.summaries.values())
    figures = [sound.calls_judged, len(sound.failures), remarks, of_our_ops, sound.not_judged.total() - of_our_ops]
    cells = [name, str(dtype).removeprefix("torch."), *map(str, figures), "yes" if is_pinned else "**no**"]
    print(f"| {' | '.join(cells)} | {seconds:.1f} s |", flush=True)
    if options.verbose:
        print(sound, *faulty.failures, sep="\n", file=sys.stderr)
    return is_pinned and not sound.failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--verbose", action="store_true", help="print each audit too")
    options = parser.parse_args()
    print("| model | type | judged | failed | remarks | our ops, not judged | other ops | fault pinned | time |")
    print("|---" * 9 + "|")
    outcomes = [measure(name, dtype, options) for name in FAULTY_LAYERS for dtype in (torch.float32, torch.bfloat16)]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
