"""LPIPS (Zhang et al., 2018), with VGG16's ImageNet weights and the authors' linear heads."""

from importlib.metadata import distribution

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from harness.errors import require
from harness.latents.hub import fetched
from harness.latents.pretrained import as_tensor, device, in_parts

BACKBONE = "timm/vgg16.tv_in1k"
# torchmetrics ships the same file as the lpips package, and does not need torchvision.
HEADS = "torchmetrics/functional/image/lpips_models/vgg.pth"
BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SIDE = 64


class LPIPS:
    """The distance (M,) between pictures (M, H, W, 3) from 0 to 1, each resized to `SIDE`."""

    def __init__(self) -> None:
        require("latents", "torchmetrics", "safetensors")
        from safetensors import safe_open

        with safe_open(fetched(BACKBONE, "model.safetensors"), "pt", device()) as file:
            self.layers = {
                number: [file.get_tensor(f"features.{number}.{part}") for part in ("weight", "bias")]
                for block in BLOCKS
                for number in block
            }
        heads = torch.load(str(distribution("torchmetrics").locate_file(HEADS)), device(), weights_only=True)
        self.heads = [heads[f"lin{index}.model.1.weight"] for index in range(len(BLOCKS))]

    def _distance(self, pairs: np.ndarray) -> Tensor:
        mean, deviation = (torch.tensor(values).view(3, 1, 1) for values in (MEAN, DEVIATION))
        hidden = ((as_tensor(pairs.reshape(-1, *pairs.shape[2:]), (SIDE, SIDE)) - mean) / deviation).to(device())
        total = hidden.new_zeros(len(pairs))
        for index, (block, head) in enumerate(zip(BLOCKS, self.heads, strict=True)):
            hidden = functional.max_pool2d(hidden, 2) if index else hidden
            for number in block:
                hidden = functional.conv2d(hidden, self.layers[number][0], self.layers[number][1], padding=1).relu_()
            unit = hidden / (hidden.norm(dim=1, keepdim=True) + 1e-10)
            total += (head * (unit[0::2] - unit[1::2]).square()).sum(dim=1).mean(dim=(1, 2))
        return total

    def __call__(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return in_parts(self._distance, np.stack([first, second], axis=1), "LPIPS")
