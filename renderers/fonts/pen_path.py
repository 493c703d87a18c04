"""Recovers pen strokes from a glyph's ink: its centre lines, continued through junctions as a pen would go."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from skimage.morphology import skeletonize

from synthgen.renderers.arrays import Floats, Grey, Points
from synthgen.renderers.ink.tracing import paths_of, pixel_graph

SHARPEST_TURN = np.cos(np.radians(52))  # that a stroke takes at a junction
SHARPEST_RETRACE = np.cos(np.radians(78))  # between a stem and the stroke that leaves it
TOLERANCE = 0.45  # pixels that a simplified stroke may stray

End = tuple[int, int]  # an edge's number, and 0 for its first point or -1 for its last


@dataclass(frozen=True)
class Edge:
    """A run of the skeleton between forks or free ends. Points are complex, x + iy."""

    points: Points
    forks: tuple[int | None, int | None]  # the pixel at each end, or None where the end is free
    radii: tuple[float, float]  # of the ink at each end

    def outward(self, side: int) -> Points:
        return self.points if side == 0 else self.points[::-1]

    def clearance(self, side: int) -> int:
        """How many points from this end are bent by the junction."""
        return min(round(self.radii[side]), (len(self.points) - 1) // 3)

    def direction(self, side: int) -> complex:
        points, start = self.outward(side), self.clearance(side)
        step = complex(points[min(start + round(2.5 * self.radii[side]) + 2, len(points) - 1)] - points[start])
        return step / (abs(step) or 1)


def recover_strokes(ink: Grey, retrace: bool) -> tuple[list[Points], float]:
    """Complex polylines in no particular order or direction, and the ink's greatest radius.

    With `retrace` the pen goes up a stem and down it again, as in a joined `i` or `n`, instead of lifting.
    """
    ink = np.pad(ink, 1)
    radius = cv2.distanceTransform(ink, cv2.DIST_L2, 3)
    edges = without_spurs(skeleton_edges(ink, radius))
    edges, junctions = find_junctions(edges)
    links: dict[End, End] = {}
    corners: set[End] = set()
    for ends in junctions:
        if len(ends) == 2:
            corners.update(ends)
        for one, other in retraced(edges, ends) if retrace and len(ends) == 3 else continued(edges, ends):
            links[one], links[other] = other, one
    sigma = float(np.clip(0.55 * np.median([edge.radii for edge in edges]), 1, 3))
    strokes = [polyline(edges, chain, links, corners, sigma) for chain in chains(len(edges), links)]
    return [stroke - (1 + 1j) for stroke in strokes], float(radius.max())


def skeleton_edges(ink: Grey, radius: Floats) -> list[Edge]:
    graph = pixel_graph(skeletonize(ink.view(bool)))
    is_fork = {pixel for pixel, neighbours in graph.items() if len(neighbours) > 2}
    edges = []
    for path in paths_of(graph):
        y, x = np.divmod(path, ink.shape[1])
        first, last = (pixel if pixel in is_fork else None for pixel in (path[0], path[-1]))
        edges.append(Edge(x + 1j * y, (first, last), (float(radius.flat[path[0]]), float(radius.flat[path[-1]]))))
    return edges


def without_spurs(edges: list[Edge]) -> list[Edge]:
    """Thinning leaves a spur in every corner of an outline. It hardly reaches out of the stroke that it grows from."""

    def is_spur(edge: Edge) -> bool:
        if (edge.forks[0] is None) == (edge.forks[1] is None):
            return False
        tip, root = edge.radii if edge.forks[0] is None else edge.radii[::-1]
        return abs(edge.points[-1] - edge.points[0]) + tip < 1.7 * root + 0.5

    kept = [edge for edge in edges if not is_spur(edge)]
    held = {fork for edge in kept for fork in edge.forks} - {None}
    # A dot can be all spurs. Its middle stays.
    dots = {
        edge.forks[side]: Edge(edge.outward(side)[:1], (None, None), edge.radii)
        for edge in edges
        for side in (0, -1)
        if edge.forks[side] is not None and edge.forks[side] not in held
    }
    return kept + list(dots.values())


def find_junctions(edges: list[Edge]) -> tuple[list[Edge], list[list[End]]]:
    """Thinning splits a crossing into two forks and a bridge. Returns the other edges, and the ends that meet."""
    merged: dict[int, int] = {}

    def root(fork: int) -> int:
        return root(merged[fork]) if fork in merged else fork

    degrees: dict[int | None, int] = defaultdict(int)
    for edge in edges:
        for fork in edge.forks:
            degrees[fork] += 1
    kept = []
    for edge in edges:
        first, last = edge.forks
        is_short = first is not None and last is not None and len(edge.points) - 1 < 0.8 * sum(edge.radii)
        if first and last and is_short and min(degrees[first], degrees[last]) > 2 and root(first) != root(last):
            merged[root(first)] = root(last)
        else:
            kept.append(edge)
    junctions = defaultdict(list)
    for number, edge in enumerate(kept):
        for side in (0, -1):
            if (fork := edge.forks[side]) is not None:
                junctions[root(fork)].append((number, side))
    return kept, list(junctions.values())


def straightness(edges: list[Edge], one: End, other: End) -> float:
    """The cosine of the turn from one edge into the other."""
    return -(edges[one[0]].direction(one[1]) * edges[other[0]].direction(other[1]).conjugate()).real


def continued(edges: list[Edge], ends: list[End]) -> list[tuple[End, End]]:
    """Pairs the ends that run straight on, the straightest first."""
    if len(ends) == 2:
        return [(ends[0], ends[1])]
    pairs, free = [], set(ends)
    for cosine, one, other in sorted((straightness(edges, *pair), *pair) for pair in combinations(ends, 2))[::-1]:
        if cosine > SHARPEST_TURN and {one, other} <= free:
            pairs.append((one, other))
            free -= {one, other}
    return pairs


def retraced(edges: list[Edge], ends: list[End]) -> list[tuple[End, End]]:
    """Where two edges both run into a stem with a free end, the pen comes by one and leaves by the other.
    The way back is added to `edges`."""

    def merit(stem: End) -> float:
        is_free = edges[stem[0]].forks[~stem[1]] is None
        return min(straightness(edges, stem, end) for end in ends if end != stem) if is_free else -1

    stem = max(ends, key=merit)
    if merit(stem) < SHARPEST_RETRACE:
        return continued(edges, ends)
    way_in, way_out = (end for end in ends if end != stem)
    edges.append(edges[stem[0]])
    copy = len(edges) - 1
    return [(way_in, stem), ((stem[0], ~stem[1]), (copy, ~stem[1])), ((copy, stem[1]), way_out)]


def chains(count: int, links: dict[End, End]) -> list[list[End]]:
    """Linked edges in order, each by the end at which the pen enters it. Open chains come before closed ones."""
    found, used = [], set()
    ends = [(number, side) for number in range(count) for side in (0, -1)]
    for start in sorted(ends, key=links.__contains__):
        chain, end = [], start
        while end[0] not in used:
            used.add(end[0])
            chain.append(end)
            end = links.get((end[0], ~end[1]), end)
        if chain:
            found.append(chain)
    return found


def polyline(edges: list[Edge], chain: list[End], links: dict[End, End], corners: set[End], sigma: float) -> Points:
    """Goes straight across each junction. The pieces between turning points are smoothed apart, to keep those sharp."""
    pieces: list[list[Points]] = [[]]
    for number, side in chain:
        edge = edges[number]
        first, last = (
            edge.clearance(end) if (number, end) in links and (number, end) not in corners and edge.forks[end] else 0
            for end in (side, ~side)
        )
        if pieces[-1] and edge.forks[side] is None:
            pieces.append([])
        pieces[-1].append(edge.outward(side)[first : len(edge.points) - last])
    if chain[0] in links:
        pieces[-1].append(pieces[0][0][:1])
    return np.concatenate([simplified(np.concatenate(piece), sigma) for piece in pieces])


def simplified(points: Points, sigma: float) -> Points:
    if len(points) < 3:
        return points
    reach = min(int(3 * sigma), len(points) - 1)
    # Mirrored through each end, so that the ends stay where they are.
    padded = np.concatenate([2 * points[0] - points[reach:0:-1], points, 2 * points[-1] - points[-2 : -reach - 2 : -1]])
    smooth = np.convolve(padded, cv2.getGaussianKernel(2 * reach + 1, sigma).ravel(), "valid").astype(np.complex64)
    corners = cv2.approxPolyDP(smooth[:-1].view(np.float32).reshape(-1, 2), TOLERANCE, closed=False)
    kept = corners.reshape(-1).view(np.complex64)
    return np.append(kept[:-1] if len(kept) > 1 and abs(kept[-1] - smooth[-1]) < 2 else kept, smooth[-1])
