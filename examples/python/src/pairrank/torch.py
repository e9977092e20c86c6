"""The pointwise-ROC loss for PyTorch, to train a network for the FPR that it will run at."""

from typing import Any

import torch

from ._arrays import ArrayLike
from ._loss import loss_and_gradient

__all__ = ["ProcLoss"]


def _in_memory(values: ArrayLike) -> ArrayLike:
    """A batch is small, so one on a GPU is copied. A meta tensor has no values, and is left to be refused."""
    return values.detach().cpu() if isinstance(values, torch.Tensor) and not values.is_meta else values


class _ProcFunction(torch.autograd.Function):  # type: ignore[misc]
    """The library gives the gradient with the value, so the backward pass only scales it."""

    @staticmethod
    def forward(
        context: Any,  # noqa: ANN401
        embeddings: torch.Tensor,
        identities: ArrayLike,
        weights: ArrayLike | None,
        options: dict[str, object],
    ) -> torch.Tensor:
        value, gradient = loss_and_gradient(
            _in_memory(embeddings), _in_memory(identities), _in_memory(weights), **options
        )
        # Both stay in float32 for a narrower type, whose range the gradient may need a loss scaler to reach.
        slopes = torch.from_numpy(gradient).to(embeddings.device)
        context.save_for_backward(slopes)
        return slopes.new_tensor(value)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[misc]
    def backward(context: Any, scale: torch.Tensor) -> tuple[torch.Tensor, None, None, None]:  # noqa: ANN401
        (slopes,) = context.saved_tensors
        return scale * slopes, None, None, None


class ProcLoss(torch.nn.Module):  # type: ignore[misc]
    """A smoothed FNR over all pairs of a batch, at the threshold that gives the batch the target FPR.

    A batch needs several identities, with two rows or more of some. One with N impostor pairs aims no lower than about
    16 / N. The loss is computed on the CPU, and has no second derivative.

    Args:
        fpr: The false-accept rate to train for.
        max_fpr: If above `fpr`, the loss is the mean over that range, on a logarithmic scale.
        smoothing: The sigmoid's bandwidth, as a share of the fall in threshold that triples the FPR.
        comparison: "cosine", "dot" or "euclidean".
    """

    def __init__(
        self, *, fpr: float = 1e-3, max_fpr: float = 0.0, smoothing: float = 0.3, comparison: str = "cosine"
    ) -> None:
        super().__init__()
        self.fpr = fpr
        self.max_fpr = max_fpr
        self.smoothing = smoothing
        self.comparison = comparison

    def forward(
        self, embeddings: torch.Tensor, identities: ArrayLike, weights: ArrayLike | None = None
    ) -> torch.Tensor:
        """The loss of a batch. A pair weighs the product of its rows' `weights`, which get no gradient."""
        options = dict(fpr=self.fpr, max_fpr=self.max_fpr, smoothing=self.smoothing, comparison=self.comparison)
        return _ProcFunction.apply(embeddings, identities, weights, options)

    def extra_repr(self) -> str:
        return f"fpr={self.fpr}, max_fpr={self.max_fpr}, smoothing={self.smoothing}, comparison={self.comparison!r}"
