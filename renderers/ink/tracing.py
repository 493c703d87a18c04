"""From the pixels of scanned writing to polylines along its middle."""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from synthgen.renderers.arrays import Floats, Grey, Skeleton
from synthgen.renderers.ink.strokes import Strokes

Graph = dict[int, list[int]]  # a skeleton pixel's flat index, and its neighbours'


def trace(ink: Grey) -> Strokes | None:
    """Left to right, since a scan keeps no writing order. Polylines that meet share their end point."""
    skeleton = np.pad(skeletonize(ink > 0), 1)
    if not skeleton.any():
        return None
    width = skeleton.shape[1]
    pen_width = np.count_nonzero(ink) / np.count_nonzero(skeleton)
    graph = pixel_graph(skeleton)
    degrees = {pixel: len(neighbours) for pixel, neighbours in graph.items()}

    def is_whisker(path: list[int]) -> bool:
        """Thinning leaves these at corners. A fork of four or more may be a whole small cross, and stays."""
        return bool(len(path) < 0.7 * pen_width) and {degrees[path[0]], degrees[path[-1]]} == {1, 3}

    paths = paths_of(graph)
    kept = [path for path in paths if not is_whisker(path)]
    forks = {end for path in kept for end in (path[0], path[-1])}
    kept += [path for path in paths if is_whisker(path) and forks.isdisjoint(path)]  # a dot that is all whiskers
    lines = [smoothed(np.column_stack(np.divmod(path, width)[::-1]).astype(np.float32)) for path in kept]
    return Strokes.of(sorted(lines, key=lambda line: line[:, 0].min()))


def pixel_graph(skeleton: Skeleton) -> Graph:
    """Diagonal neighbours are joined only where no corner pixel joins them already."""
    width, flat = skeleton.shape[1], skeleton.ravel()
    pixels = np.flatnonzero(flat)
    links = {step: flat[pixels + step] for step in (1, width)}
    for side in (-1, 1):
        links[width + side] = flat[pixels + width + side] & ~flat[pixels + width] & ~flat[pixels + side]
    graph: Graph = {pixel: [] for pixel in pixels.tolist()}
    for step, linked in links.items():
        for pixel in pixels[linked].tolist():
            graph[pixel].append(pixel + step)
            graph[pixel + step].append(pixel)
    return graph


def paths_of(graph: Graph) -> list[list[int]]:
    """Lone pixels, then the runs between ends and forks, then closed rings. Uses up the graph's links."""
    stops = {pixel for pixel, neighbours in graph.items() if len(neighbours) != 2}
    paths = [[pixel] for pixel, neighbours in graph.items() if not neighbours]
    for start in [*sorted(stops), *graph]:
        while graph[start]:
            path = [start]
            while graph[path[-1]] and (len(path) == 1 or path[-1] not in stops):
                following = graph[path[-1]].pop()
                graph[following].remove(path[-1])
                path.append(following)
            paths.append(path)
    return paths


def smoothed(points: Floats) -> Floats:
    """Without the pixel grid's stairs, and with fewer points."""
    if len(points) < 3:
        return points
    points[1:-1] = (points[:-2] + points[1:-1] + points[2:]) / 3
    return np.vstack([cv2.approxPolyDP(points[:-1], 0.4, closed=False).reshape(-1, 2), points[-1:]])
