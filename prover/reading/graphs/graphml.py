"""GraphML. networkx's reader is passed over: it drops nested graphs and the arrowheads that yEd draws."""

from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from prover.errors import InputError
from prover.graphs.diagram import CausalDiagram, check_size
from prover.reading.graphs.drawings import Diagram, calls_hidden, undirected_graph

Element = ElementTree.Element


def read(text: str) -> CausalDiagram:
    check_size(text.count("<node "), text.count("<edge "))
    root = _document(text)
    if (kind := root.tag.rpartition("}")[2]) != "graphml":
        raise InputError(f"this is <{kind}>, and the only XML that is read is GraphML")
    if len(root.findall("{*}graph")) != 1 or root.find(".//{*}hyperedge") is not None:
        raise InputError("expected GraphML with one <graph>, and no hyperedge")
    keys = {key.get("id", ""): key for key in root.iterfind("{*}key")}
    node_defaults, edge_defaults = _defaults(keys, "node"), _defaults(keys, "edge")
    diagram = Diagram()
    for node in root.iterfind(".//{*}node"):
        if node.find("{*}graph") is None:  # otherwise it is a box around other nodes
            diagram.node(node.get("id", ""), node_defaults | _attributes(node, keys))
    for box in root.iterfind(".//{*}node/{*}graph/.."):
        labels = (label.text or "" for label in box.iterfind("{*}data//{*}NodeLabel"))
        if calls_hidden(title := " ".join([*labels, _attributes(box, keys).get("label", "")])):
            for node in box.iterfind(".//{*}node"):
                if node.find("{*}graph") is None:
                    diagram.node(node.get("id", ""), {"group": title})
    for graph in root.iterfind(".//{*}graph"):
        usual = "false" if graph.get("edgedefault") == "undirected" else "true"
        for edge in graph.iterfind("{*}edge"):
            tail, head = edge.get("source", ""), edge.get("target", "")
            for end in (tail, head):
                if end not in diagram.looks:
                    raise InputError(f"an edge ends at {end!r}, which is the id of no single node")
            if edge.get("directed", usual) not in ("true", "1"):
                raise undirected_graph(f"give the edge between {tail} and {head} a direction")
            diagram.edge([tail], [head], edge_defaults | _attributes(edge, keys))
    return diagram.finish()


def _document(text: str) -> Element:
    if "<!ENTITY" in text:
        raise InputError.at("XML entities are not expanded: write them out", text, text.index("<!ENTITY"))
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        line, column = error.position
        line += text[: -len(text.lstrip())].count("\n")
        excerpt = "".join(text.split("\n")[line - 1 : line])
        message = f"the XML is not well formed: {ErrorString(error.code)}"
        raise InputError(message, line=line, column=column + 1, excerpt=excerpt) from None
    except ValueError as error:
        raise InputError(f"the XML cannot be read: {error}") from None


def _name(key: Element) -> str:
    return key.get("attr.name", key.get("id", "")).lower()


def _defaults(keys: dict[str, Element], kind: str) -> dict[str, str]:
    return {
        _name(key): default.strip()
        for key in keys.values()
        if key.get("for", "all") in (kind, "all") and (default := key.findtext("{*}default"))
    }


def _attributes(element: Element, keys: dict[str, Element]) -> dict[str, str]:
    found = {}
    for data in element.iterfind("{*}data"):
        key = data.get("key", "")
        if text := (data.text or "").strip():
            found[_name(keys[key]) if key in keys else key.lower()] = text
        for part in data.iterfind("*/*"):  # yEd
            tag = part.tag.rpartition("}")[2]
            if tag == "NodeLabel" and (label := " ".join((part.text or "").split())):
                found.setdefault("label", label)
            elif tag == "Geometry":
                found["pos"] = f"{part.get('x')},{part.get('y')}"
            elif tag in ("LineStyle", "BorderStyle"):
                found["style"] = part.get("type", "")
            elif tag == "Arrows":
                found |= {"dir": "both", "arrowtail": part.get("source", "none")}
                found["arrowhead"] = part.get("target", "none")
    return found
