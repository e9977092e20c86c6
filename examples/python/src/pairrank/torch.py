"""The pointwise-ROC loss for PyTorch, to train a network for the FPR that it will run at."""

from typing import Any, NoReturn

import torch

from . import _core
from ._arrays import ArrayLike
from ._loss import loss_and_gradient
from ._request import Reading

__all__ = ["ProcLoss"]


def _in_memory(values: ArrayLike) -> ArrayLike:
    """A batch is small, so one on a GPU is copied. A meta tensor has no values, and is left to be refused."""
    return values.detach().cpu() if isinstance(values, torch.Tensor) and not values.is_meta else values


class _Gradient(torch.autograd.Function):  # type: ignore[misc]
    """The gradient, marked as depending on the embeddings. Otherwise a second derivative would take it as constant."""

    @staticmethod
    def forward(_context: object, _embeddings: torch.Tensor, scale: torch.Tensor, slopes: torch.Tensor) -> torch.Tensor:
        return scale * slopes

    @staticmethod
    def backward(_context: object, _scale: torch.Tensor) -> NoReturn:
        raise RuntimeError("pairrank: ProcLoss has no second derivative; differentiate it only once")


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
        context.save_for_backward(embeddings, slopes)
        return slopes.new_tensor(value)

    @staticmethod
    def backward(context: Any, scale: torch.Tensor) -> tuple[torch.Tensor, None, None, None]:  # noqa: ANN401
        embeddings, slopes = context.saved_tensors
        return _Gradient.apply(embeddings, scale, slopes), None, None, None


class ProcLoss(torch.nn.Module):  # type: ignore[misc]
    """A smoothed FNR over all pairs of a batch, at the threshold that gives the batch the target FPR.

    A batch with N impostor pairs aims no lower than about 16 / N. One that lacks genuine or impostor pairs gives 0,
    with a warning, and one that has overflowed gives NaN, so that a GradScaler skips it. The loss is computed on the
    CPU, and a second derivative raises an error.

    Args:
        fpr: The false-accept rate to train for.
        max_fpr: The loss is the mean from `fpr` up to this, on a logarithmic scale. With 0, that top follows each
            batch, and so narrows as the scores separate.
        smoothing: The sigmoid's bandwidth, as a share of the fall in threshold that triples the FPR.
        comparison: "cosine", "dot" or "euclidean".
        memory: So many rows of recent batches are further impostors, for the cosine. Use it only to fine-tune, since
            stale rows harm a network that moves fast. It rests in `eval()` mode.
        weights_of: As in `pair_roc`, and so are `unlabelled` and `spelling`.
    """

    memory: _core.LossMemory | None = None

    def __init__(
        self,
        *,
        fpr: float = 1e-3,
        max_fpr: float = 0.0,
        smoothing: float = 0.3,
        comparison: str = "cosine",
        memory: int = 0,
        weights_of: str | None = None,
        **reading: Reading,
    ) -> None:
        super().__init__()
        self.fpr = fpr
        self.max_fpr = max_fpr
        self.smoothing = smoothing
        self.comparison = comparison
        self.memory = _core.LossMemory(memory) if memory else None
        self.weights_of = weights_of
        self.reading = reading

    @torch.compiler.disable  # type: ignore[misc]
    def forward(
        self, embeddings: torch.Tensor, identities: ArrayLike, weights: ArrayLike | None = None
    ) -> torch.Tensor:
        """The loss of a batch. A pair weighs the product of its rows' `weights`, which get no gradient."""
        options = dict(
            fpr=self.fpr,
            max_fpr=self.max_fpr,
            smoothing=self.smoothing,
            comparison=self.comparison,
            memory=self.memory if self.training else None,
            weights_of=self.weights_of,
            reading=self.reading,
        )
        return _ProcFunction.apply(embeddings, identities, weights, options)

    def extra_repr(self) -> str:
        return f"fpr={self.fpr}, max_fpr={self.max_fpr}, smoothing={self.smoothing}, comparison={self.comparison!r}"
