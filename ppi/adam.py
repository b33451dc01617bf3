"""torch's Adam through its function. Its class imports the compiler, which takes longer than a short fit."""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam:
    """`memory` is the decay of the squared gradients' mean."""

    def __init__(self, module: nn.Module, rate: float, memory: float) -> None:
        self.parameters: list[Tensor] = list(module.parameters())
        self.rate, self.memory = rate, memory
        self.means, self.squares = ([torch.zeros_like(p) for p in self.parameters] for _ in range(2))
        self.steps = [p.new_zeros(()) for p in self.parameters]

    @torch.no_grad()
    def step(self, share: float) -> None:
        """Take a step at this share of the rate, and clear the gradients."""
        gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in self.parameters]
        adam(
            *(self.parameters, gradients, self.means, self.squares, [], self.steps),
            fused=True,
            lr=share * self.rate,
            beta1=0.9,
            beta2=self.memory,
            eps=1e-7,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
        )
        for parameter in self.parameters:
            parameter.grad = None
