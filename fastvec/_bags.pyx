# cython: language_level=3, wraparound=False
"""Bags of words as Python holds them, in lists of (id, weight), to arrays."""

from cpython.long cimport PyLong_AsDouble

import numpy as np


cdef inline double as_double(number) except? -1:
    """Python's own conversion of an integer would make a float first."""
    return PyLong_AsDouble(number) if type(number) is int else number


def read_bags(list documents not None):
    """The ids and the weights of all the documents, as doubles, and where each document starts.

    What is no pair of numbers raises a `TypeError` or `ValueError`.
    """
    cdef list bags = [each if type(each) is list else list(each) for each in documents]
    starts = np.cumsum([0, *map(len, bags)])
    ids, weights = np.zeros(starts[len(bags)]), np.zeros(starts[len(bags)])
    cdef double[::1] id_view = ids, weight_view = weights
    cdef Py_ssize_t at = 0
    cdef list bag
    for bag in bags:
        for word, weight in bag:
            id_view[at], weight_view[at] = as_double(word), as_double(weight)
            at += 1
    return ids, weights, starts
