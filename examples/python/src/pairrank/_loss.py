"""The pointwise-ROC loss on arrays, which `pairrank.torch` wraps."""

from . import _core
from ._arrays import Array, ArrayLike
from ._request import ROWS, call


def loss_and_gradient(
    embeddings: ArrayLike, identities: ArrayLike, weights: ArrayLike | None, **options: object
) -> tuple[float, Array]:
    return call(_core.proc_loss, options | dict(embeddings=embeddings, identities=identities, weights=weights), ROWS)
