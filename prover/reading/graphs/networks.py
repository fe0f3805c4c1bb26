"""networkx graphs, and GML, which networkx reads."""

import re
from collections.abc import Mapping
from typing import Any

from prover.errors import InputError
from prover.graphs.diagram import CausalDiagram, check_size
from prover.reading.graphs.drawings import Diagram, check_distinct, undirected_graph
from prover.reading.graphs.sketch import check_depth

_ARROWS = {"both": "both", "first": "back", "last": "forward", "none": "none"}  # GML's, and Graphviz's


def read(text: str) -> CausalDiagram:
    """In GML the label is the name, and edges refer to ids."""
    check_size(*(len(re.findall(rf"{key}\s*\[", text)) for key in ("node", "edge")))
    import networkx

    # A bow is two edges between one pair of nodes, which networkx reads only in a multigraph.
    text = " multigraph 1 ]".join(text.rsplit("]", 1))
    try:
        network = networkx.parse_gml(text, label="id")
    except RecursionError:
        raise InputError("cannot read this as GML: its lists are nested too deeply") from None
    except Exception as error:  # on a malformed file, networkx raises whatever it runs into
        reason = (
            str(error).partition("\n")[0] if isinstance(error, networkx.NetworkXError) else "it is malformed"
        )
        if place := re.fullmatch(r"(.*) at \((\d+), (\d+)\)", reason):
            line, column = int(place[2]), int(place[3])
            excerpt = "".join(text.splitlines()[line - 1 : line]) or None
            raise InputError(place[1][:200], line=line, column=column, excerpt=excerpt) from None
        raise InputError(f"cannot read this as GML: {reason[:200]}") from None
    if not network.is_directed():
        raise undirected_graph("if its edges are arrows, add `directed 1` after `graph [`")
    names = {node: str(data.get("label", data.get("name", node))) for node, data in network.nodes(data=True)}
    _dissolve_groups(network, names)
    return convert(network, {node: names[node] for node in network})


def _dissolve_groups(network: Any, names: Mapping[Any, str]) -> None:
    """In yEd, a group is a box around other nodes. Its title may call them hidden."""
    groups = {node: data.get("gid") for node, data in network.nodes(data=True) if data.get("isGroup")}
    for data in network.nodes.values():
        titles, group = [], data.get("gid")
        while isinstance(group, int | str) and group in groups:
            titles.append(names[group])
            check_depth(len(titles))
            group = groups[group]
        if titles:
            data["group"] = " ".join(titles)
    for group in groups:
        if network.degree(group):
            raise InputError(
                f"an edge to or from the group {names[group]} is ambiguous: link its nodes instead"
            )
    network.remove_nodes_from(groups)


def convert(network: Any, names: Mapping[Any, str] | None = None) -> CausalDiagram:
    if not network.is_directed():
        raise undirected_graph("use a networkx.DiGraph")
    check_size(len(network), network.number_of_edges())
    names = dict(names or {node: str(node) for node in network})
    check_distinct(names.values())
    diagram, known = Diagram(), set(names.values())
    roles = {mark: getattr(network, f"{mark}s", ()) for mark in ("latent", "exposure", "outcome")}  # pgmpy
    for node, data in network.nodes(data=True):
        if data.get("bidirected") is True and network.degree(node) == len(set(network[node]) - {node}) == 2:
            one, other = network[node]  # as Graph.to_networkx writes a bidirected edge
            diagram.edge([names[one]], [names[other]], {"dir": "both"})
            del names[node]
        else:
            marks = {mark: "yes" for mark, nodes in roles.items() if node in nodes}
            if (recorded := data.get("records")) and str(recorded) in known:  # a name keeps its quotes
                marks["records"] = str(recorded)
            diagram.node(names[node], _attributes(data) | marks | {"name": names[node]})
    for tail, head, data in network.edges(data=True):
        if tail in names:
            diagram.edge([names[tail]], [names[head]], _attributes(data))
    return diagram.finish()


def _attributes(data: Mapping[Any, Any]) -> dict[str, str]:
    graphics = data.get("graphics")  # yEd and Gephi
    items = (*data.items(), *(graphics.items() if isinstance(graphics, dict) else ()))
    found = {str(key).lower(): str(value).strip('"') for key, value in items if value is not None}
    if arrow := _ARROWS.get(found.get("arrow", "")):
        found["dir"] = arrow
    if "sourcearrow" in found:
        found |= {
            "dir": "both",
            "arrowtail": found["sourcearrow"],
            "arrowhead": found.get("targetarrow", "none"),
        }
    elif "targetarrow" in found:
        found["arrowhead"] = found["targetarrow"]
    if "outlinestyle" in found:
        found["style"] = found["outlinestyle"]
    return found
