"""Lighting triangles, and finding the creases that outline them."""

import math

import numpy as np

from pathing.view.drawing.parts import Indices, light
from scene.support.arrays import Floats

_CREASE = math.cos(math.radians(30))


def normals_of(corners: Floats) -> Floats:
    """Unit normals of (n, 3, 3) triangles, and zero for those with no area."""
    return _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))


def lit(count: int, faces: Indices, normals: Floats) -> tuple[Indices, Indices, Floats]:
    """Light a mesh of `count` points: smoothly, but with a point of its own for each corner on a crease.

    Returns which old point each new one is, the new faces, and each new point's brightness.
    """
    corners = faces.ravel()
    blended = _unit(np.column_stack([np.bincount(corners, axis.repeat(3), count) for axis in normals.T]))
    sharp = np.flatnonzero(np.einsum("ijk,ik->ij", blended[faces], normals) < _CREASE)
    split = corners.copy()
    split[sharp] = count + np.arange(len(sharp))
    brightness = light(np.concatenate([blended, normals[sharp // 3]]))
    return np.concatenate([np.arange(count), corners[sharp]]), split.reshape(-1, 3), brightness


def creases(points: Floats, owners: Indices, faces: Indices, normals: Floats) -> tuple[Indices, Indices]:
    """The edges where an owner's surface folds or ends, as pairs of points, and a face beside each."""
    edges = np.sort(welded(points, owners)[faces][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    keys = edges[:, 0] * len(points) + edges[:, 1]
    order = np.argsort(keys)
    first = np.flatnonzero(np.diff(keys[order], prepend=-1))
    one, other = order[first], order[np.append(first[1:], len(order)) - 1]
    folds = np.abs(np.einsum("ij,ij->i", normals[one // 3], normals[other // 3])) < _CREASE
    kept = one[folds | (one == other)]
    return edges[kept], kept // 3


def connected(corners: Floats, owners: Indices) -> Indices:
    """A label that an owner's (n, 3, 3) triangles share when their corners join them."""
    faces = welded(corners.reshape(-1, 3), owners.repeat(3)).reshape(-1, 3)
    return components(faces[:, :2].ravel(), faces[:, 1:].ravel(), faces.size)[faces[:, 0]]


def components(tails: Indices, heads: Indices, count: int) -> Indices:
    """For each of `count` points, a label that it shares with those that edges join it to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    return connected_components(coo_array((np.ones(len(tails)), (tails, heads)), (count, count)), directed=False)[1]


def welded(points: Floats, owners: Indices) -> Indices:
    """For each point, the first of its owner's in that place. Files repeat one where its texture or normal changes."""
    order = np.lexsort((*points.T, owners))
    fresh = np.ones(len(order), bool)
    fresh[1:] = np.diff(points[order], axis=0).any(axis=1) | (np.diff(owners[order]) != 0)
    firsts = np.empty_like(order)
    firsts[order] = order[fresh][np.cumsum(fresh) - 1]
    return firsts


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-300)[:, None]
