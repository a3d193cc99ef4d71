"""Arranging notebooks and data in columns, so that data flows from left to right."""

import itertools
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jupyter_mindlake.insights.facts import Access

_MOST_LEAVES = 3
_LOW = 1000
"""The height of a node that nothing feeds: under the others, where its edge crosses none."""


class Node(NamedTuple):
    name: str
    is_data: bool
    gap: tuple[int, ...] = ()
    """Set for the room that an edge takes in a column which it only crosses."""


Edges = dict[tuple[Node, Node], Access]


def flows(accesses: Iterable[Access], most_nodes: int) -> list[Edges]:
    """The separate graphs that there is room for. Those in which data is handed on come first."""
    by_data: dict[str, list[Access]] = {}
    for access in accesses:
        by_data.setdefault(access.data, []).append(access)
    edges: Edges = {}
    leaves = Counter[tuple[str, str]]()  # the data that only one notebook touches
    for uses in by_data.values():
        writers = {use.place.path for use in uses if use.verb == "writes"}
        if len({use.place.path for use in uses}) == 1:
            key = uses[0].place.path, "writes" if writers else "reads"
            leaves[key] += 1
            if leaves[key] > _MOST_LEAVES:
                continue
        for use in uses:
            code, data = Node(use.place.path, False), Node(use.data, True)
            if use.verb == "writes":
                edges[code, data] = use
            elif use.place.path not in writers:
                edges[data, code] = use
    return list(_within(sorted(_components(edges), key=_interest, reverse=True), most_nodes))


def arranged(edges: Edges) -> tuple[list[list[Node]], list[list[Node]]]:
    """The columns, and each edge's route. A route crosses a column by a gap of its own."""
    depths = _depths(edges)
    routes = []
    for number, (source, target) in enumerate(edges):
        between = range(depths[source] + 1, depths[target])
        gaps = [Node("", False, (number, level)) for level in between]
        depths |= zip(gaps, between, strict=True)
        routes.append([source, *gaps, target])
    sources: dict[Node, list[Node]] = {node: [] for node in depths}
    for route in routes:
        for before, after in itertools.pairwise(route):
            sources[after].append(before)
    columns: list[list[Node]] = []
    heights: dict[Node, float] = {}

    def height_of_sources(node: Node) -> float:
        return statistics.fmean([heights.get(source, 0) for source in sources[node]] or [_LOW])

    for depth in sorted(set(depths.values())):
        column = sorted(node for node in depths if depths[node] == depth)
        column.sort(key=height_of_sources)
        heights |= {node: row - len(column) / 2 for row, node in enumerate(column)}
        columns.append(column)
    return columns, routes


def _depths(edges: Edges) -> dict[Node, int]:
    depths: dict[Node, int] = {}

    def depth(node: Node) -> int:
        if node not in depths:
            depths[node] = -1  # in a cycle, the way back does not count
            depths[node] = max((depth(start) for start, to in edges if to == node), default=-1) + 1
        return depths[node]

    nodes = list(dict.fromkeys(node for edge in edges for node in edge))
    # Each then moves right, to just before the first node that it feeds.
    for node in sorted(nodes, key=depth, reverse=True):
        nearest = min((depths[to] for start, to in edges if start == node), default=0)
        depths[node] = max(depths[node], nearest - 1)
    return depths


def _components(edges: Edges) -> Iterator[Edges]:
    touching: dict[Node, list[tuple[Node, Node]]] = {}
    for edge in edges:
        for node in edge:
            touching.setdefault(node, []).append(edge)
    while touching:
        component: Edges = {}
        pending = [next(iter(touching))]
        for node in pending:
            for edge in touching.pop(node, ()):
                component[edge] = edges[edge]
                pending += edge
        yield component


def _interest(edges: Edges) -> tuple[int, int, int]:
    """How often data is handed on, then how many notebooks and edges there are."""
    made = {target for _, target in edges if target.is_data}
    notebooks = {node for edge in edges for node in edge if not node.is_data}
    return sum(source in made for source, _ in edges), len(notebooks), len(edges)


def _within(components: list[Edges], room: int) -> Iterator[Edges]:
    """Only the first is cut short if it is too large. Its edges are in the order of a walk."""
    for number, component in enumerate(components):
        kept: Edges = {}
        nodes: set[Node] = set()
        for edge, access in component.items():
            if len(nodes.union(edge)) <= room:
                nodes.update(edge)
                kept[edge] = access
        if kept and (number == 0 or len(kept) == len(component)):
            room -= len(nodes)
            yield kept
