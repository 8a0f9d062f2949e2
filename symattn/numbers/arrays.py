"""NumPy arrays of exact numbers, for models too large to hold as tuples of rationals.

An array has the type float64 if that holds every entry exactly, and else holds `fmpq` objects. So
equal arrays have one type.
"""

from math import isfinite
from typing import Any, TypeAlias

import numpy
from flint import fmpq
from numpy.typing import NDArray

from symattn.errors import InputError
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import to_matrix, to_vector

Array: TypeAlias = NDArray[Any]


def to_array(values: Any, name: str, axes: int) -> Array:
    """A user's vector or matrix as a new array that cannot be changed."""
    if hasattr(values, "detach") and values.is_floating_point():  # a PyTorch tensor
        values = values.detach().cpu().double().numpy()
    if _holds_floats(values) and values.ndim == axes and 0 < max(values.shape) <= MAX_DIM:
        # Adding 0 turns -0.0 into 0.0.
        array: Array = numpy.array(values, "float64", order="C") + 0.0
        if not numpy.isfinite(array).all():
            place = tuple(numpy.argwhere(~numpy.isfinite(array))[0])
            indices = "".join(f"[{index}]" for index in place)
            raise InputError(f"{name}{indices}: {array[place]} is not a finite number")
    else:
        array = numpy.array((to_vector if axes == 1 else to_matrix)(values, name), object)
        if all(map(_is_float64, array.flat)):
            array = rounded(array)
    if not array.size:
        raise InputError(f"{name}: it has no entries")
    array.flags.writeable = False
    return array


def _holds_floats(values: Any) -> bool:
    """A subclass, such as a masked array, may mean something other than its entries."""
    return type(values) is numpy.ndarray and values.dtype.name in FLOAT_TYPES


def _is_float64(number: fmpq) -> bool:
    nearest = _nearest_float64(number)
    return isfinite(nearest) and fmpq(*nearest.as_integer_ratio()) == number


def rationals(array: Array) -> Array:
    """The same numbers as `fmpq` objects."""
    if array.dtype == object:
        return array
    entries = [fmpq(*entry.as_integer_ratio()) for entry in array.ravel().tolist()]
    return numpy.fromiter(entries, object, array.size).reshape(array.shape)


def rounded(numbers: Any) -> Array:
    """An array, or nested tuples of rationals, with each entry as its nearest float64."""
    try:
        return numpy.asarray(numbers, "float64")
    except OverflowError:
        return numpy.asarray(numpy.vectorize(_nearest_float64, ["float64"])(numbers))


def _nearest_float64(number: fmpq) -> float:
    try:
        return float(number)
    except OverflowError:
        return numpy.inf if number > 0 else -numpy.inf
