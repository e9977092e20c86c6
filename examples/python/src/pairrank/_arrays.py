"""Brings arrays, tensors, tables and lists of numbers to the layouts that the library reads."""

import math
import sys
import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# An array, a memory map, a CPU tensor, a pandas object or a list. NumPy's own ArrayLike leaves some of those out.
ArrayLike = Any
Array = NDArray[Any]

_DLPACK_CPU = 1


class Rows(NamedTuple):
    values: Array  # float32 or float64, each row contiguous
    columns: list[str]  # empty unless they have names


def from_tensor(values: ArrayLike, name: str) -> ArrayLike:
    """A view of a PyTorch tensor as an array. Anything else is returned as it is, unless it is on a GPU."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(values, torch.Tensor):
        if values.device.type != "cpu":
            raise ValueError(f"pairrank: `{name}` is on the device {values.device}; copy it to memory with .cpu()")
        if values.layout != torch.strided or values.is_quantized:
            raise ValueError(f"pairrank: `{name}` is a sparse or quantised tensor; pass a plain, dense one")
        numpy_lacks_type = values.is_floating_point() and values.element_size() < 4
        return (values.detach().float() if numpy_lacks_type else values).numpy(force=True)
    # Arrow's arrays say where they are, and raise if DLPack is asked about a type that it lacks.
    in_memory = getattr(values, "is_cpu", False) or not hasattr(values, "__dlpack_device__")
    if not in_memory and values.__dlpack_device__()[0] != _DLPACK_CPU:
        raise ValueError(f"pairrank: `{name}` is on a GPU or another device; copy it to a NumPy array first")
    return values


def has_masked_entries(values: ArrayLike) -> bool:
    return isinstance(values, np.ma.MaskedArray) and bool(np.any(values.mask))


def as_numbers(values: ArrayLike, name: str) -> Array:
    """An array of booleans, integers or floats, without a copy if `values` is one."""
    values = from_tensor(values, name)
    if isinstance(values, list | tuple) and values and hasattr(values[0], "__dlpack_device__"):
        values = [from_tensor(row, name) for row in values]
    if hasattr(type(values), "toarray"):
        raise ValueError(f"pairrank: `{name}` is sparse; pass its .toarray()")
    if has_masked_entries(values):
        raise ValueError(f"pairrank: `{name}` has masked entries; drop or fill them")
    try:
        array = np.asarray(values)
        # A pandas column of vectors, or a table of mixed types, comes as an array of objects.
        if array.dtype == object and array.ndim > 0:
            array = np.array(array.tolist())
    except ValueError as error:
        raise ValueError(f"pairrank: `{name}` has rows of different lengths; pass rows of one length") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(
            f"pairrank: `{name}` holds something other than real numbers, such as text or None; "
            "pass a dense array of numbers, with none missing"
        )
    return array


class _Pinned(np.ndarray):  # type: ignore[type-arg]
    """A view whose memory cannot be resized or unmapped for as long as the view lives."""

    pins: list[object]


def pinned(array: Array) -> Array:
    """A view whose memory stays in place without the GIL, even if another thread resizes or drops `array`."""
    view = array.view(_Pinned)
    view.pins = []
    owner: Any = array
    # A reference keeps an array alive, but only a weak one stops resize(refcheck=False).
    while isinstance(owner, np.ndarray):
        view.pins.append(weakref.ref(owner))
        owner = owner.base
    # NumPy holds no buffer of a memory map, which could therefore be closed.
    if hasattr(owner, "madvise") or isinstance(owner, bytearray | memoryview):
        view.pins.append(memoryview(owner))
    return view


def _has_contiguous_rows(array: Array) -> bool:
    row_stride, column_stride = array.strides
    in_order = column_stride == array.itemsize and row_stride >= array.shape[1] * array.itemsize
    return bool(array.flags.aligned and (in_order or array.flags.c_contiguous))


def _as_matrix(values: ArrayLike, name: str) -> Array:
    """Axes after the first are flattened, as in a file."""
    array = as_numbers(values, name)
    if array.ndim < 2:
        raise ValueError(f"pairrank: `{name}` has the shape {array.shape}; pass a matrix with one sample in each row")
    return array.reshape(len(array), math.prod(array.shape[1:]))


def _column_names(values: ArrayLike) -> list[str]:
    """Empty for anything but a table, and for columns that are only numbered."""
    names = list(values.column_names if hasattr(type(values), "column_names") else getattr(values, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def as_rows(values: ArrayLike, name: str) -> Rows:
    """Embeddings, in place if the library can read them there."""
    array = _as_matrix(values, name)
    fits_float32 = array.itemsize <= (4 if array.dtype.kind == "f" else 2)
    precision = np.float32 if fits_float32 else np.float64
    if array.dtype != precision or not _has_contiguous_rows(array):
        array = np.array(array, dtype=precision, order="C")
    return Rows(pinned(array), _column_names(values))


def as_bits(values: ArrayLike, name: str) -> Rows:
    """As `as_rows`, but an integer brings all its bytes, unless the rows are only signs."""
    array = _as_matrix(values, name)
    are_signs = array.dtype.kind == "i" and array.size > 0 and array.min() == -1 and array.max() <= 1
    if array.dtype.kind in "iu" and not are_signs:
        array = np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("=")).view(np.uint8)
    names = _column_names(values)
    return Rows(as_rows(array, name).values, names if len(names) == array.shape[1] else [])


def as_systems(values: ArrayLike, name: str) -> Rows:
    """Scores, with a column for each system. A vector is one system's."""
    array = as_numbers(values, name)
    if array.ndim not in (1, 2):
        raise ValueError(f"pairrank: `{name}` has the shape {array.shape}; pass a column for each system")
    matrix = array[:, None] if array.ndim == 1 else array
    return Rows(np.array(matrix, dtype=np.float64, order="C"), _column_names(values))


def as_vector(values: ArrayLike, name: str, precision: type = np.float64) -> Array:
    """One number for each item, from a vector or a single column."""
    array = as_numbers(values, name)
    if array.ndim == 0 or array.size != len(array):
        raise ValueError(f"pairrank: `{name}` has the shape {array.shape}; pass one number for each item")
    return pinned(np.require(array.reshape(-1), precision, ["C", "A"]))


def as_weights(values: ArrayLike, name: str) -> Array:
    """Integers stay integers, since they count equal scores."""
    array = as_numbers(values, name)
    return as_vector(array, name, np.float64 if array.dtype.kind == "f" else np.int64)


def as_pairs(values: ArrayLike, name: str) -> Array:
    """A private copy of a list of pairs of rows."""
    array = as_numbers(values, name)
    if array.size == 0:
        return np.empty((0, 2), dtype=np.int64)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu":
        raise ValueError(
            f"pairrank: `{name}` has the shape {array.shape} and the type {array.dtype}; "
            "pass two integers for each pair, which are rows counted from 0"
        )
    return np.array(array, dtype=np.int64, order="C")
