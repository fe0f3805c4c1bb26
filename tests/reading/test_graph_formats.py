"""Graphs as other tools write them, and what each must be read as."""

import networkx
import pytest

from prover.api.graph import as_diagram, read_graph
from prover.errors import InputError

BOW = "X -> Y; X <-> Y"
HIDDEN = "U -> X; U -> Y; X -> Y; U [latent]"
SEEN = "U -> X; U -> Y; X -> Y"


def gml(nodes, edges, head="directed 1"):
    return (
        f"graph [ {head}\n"
        + "".join(f"node [ {n} ]\n" for n in nodes)
        + "".join(f"edge [ {e} ]\n" for e in edges)
        + "]"
    )


def graphml(body, keys="", default="directed"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns"'
        ' xmlns:y="http://www.yworks.com/xml/graphml">\n'
        f'{keys}<graph edgedefault="{default}">\n{body}</graph></graphml>'
    )


def yed_node(number, label):
    shape = f"<y:ShapeNode><y:NodeLabel>{label}</y:NodeLabel></y:ShapeNode>"
    return f'<node id="n{number}"><data key="d">{shape}</data></node>'


def yed_edge(source):
    arrows = f'<y:PolyLineEdge><y:Arrows source="{source}" target="standard"/></y:PolyLineEdge>'
    return f'<edge source="n0" target="n1"><data key="e">{arrows}</data></edge>'


XY = '<node id="X"/><node id="Y"/><edge source="X" target="Y"/>'
FORK = '<edge source="U" target="X"/><edge source="U" target="Y"/>'
GML_XY = ['id 0 label "X"', 'id 1 label "Y"']
GML_EDGES = ["source 0 target 1", "source 2 target 0", "source 2 target 1"]

READINGS = [
    ('digraph { U [type="latent variable"]; U -> X; U -> Y; X -> Y }', HIDDEN),
    ("from,to\nU,X\nU,Y\nFrom,To\nX,Y\n", SEEN),
    (
        "Graph Nodes:\nU;X;Y\nGraph Edges:\n1. U --> X\nGraph Attributes:\nBIC: 2\n2. U --> Y\n3. X --> Y",
        SEEN,
    ),
    ("digraph { subgraph cluster_unobserved { U }; U -> {X Y}; X -> Y }", HIDDEN),
    ("flowchart LR\nU:::unobs --> X & Y\nX --> Y", HIDDEN),
    ("flowchart LR\nU --> X & Y\nX --> Y\nclass U hiddenNode", HIDDEN),
    ("network n {}\nprobability ( X ) {}\nProbability ( Y | X ) {}", "X -> Y"),
    ("  U X Y\nU 0 1 1\nX 0 0 1\nY 0 0 0", SEEN),
    ('"X" "Y"\n"X" FALSE TRUE\n"Y" FALSE FALSE', "X -> Y"),
    ("     X    Y\nX  0.0  1.0\nY  0.0  0.0", "X -> Y"),
    ("a; o-> Y", "a; o -> Y"),
    ("digraph { 0 [label=Y]; 1 [label=R, records=0] }", "Y; R [records=Y]"),
    ('digraph { X [states="low, high", records=1500]; X -> Y }', "X -> Y"),
    (
        "flowchart LR\nY --> R:::records_Y\nclass Y states_2\nclass Y records_table",
        "Y -> R; R [records=Y]; Y [states=2]",
    ),
    # dagitty
    ('DAG name {\nbb="0,0,1,1"\nU [u pos="1,2"]; U -> {X Y} X -> Y [pos="0,1"] }', HIDDEN),
    ("dag { A -> {B -> C} }", "A -> B; A -> C; B -> C"),
    ("dag { {A B} -> {C, D} E }", "A -> C; A -> D; B -> C; B -> D; E"),
    ("dag{A->B<-C<->D}", "A -> B; C -> B; C <-> D"),
    ('dag { "a" + "b" -> 2.5 -> -1 }', 'ab -> "2.5"; "2.5" -> "-1"'),
    ("dag { X [source] Y [o] Z [a,beta=.3] S [s] }", "X [exposure]; Y [outcome]; Z [adjusted]; S [selected]"),
    ("{U V} [Latent]; U -> V", "U -> V; U [latent]; V [latent]"),
    ("X → M ⟶ Y,\r\nX ↔ Y\r\n", "X -> M -> Y; X <-> Y"),
    ("Y <-- X; X <--> Y  # a bow", BOW),
    ("X –> Y; X \\leftrightarrow Y", BOW),
    ("“blood pressure” -> Größe", '"blood pressure" -> "Größe"'),
    ("A -> B; B -> C\n  -> D; C -> E [beta=2]", "A -> B -> C -> D; C -> E"),
    ("X, Y, Z, X -> Y, Z -> X, Alone", "Z -> X -> Y; Alone"),
    ("dag -> graph; grade -> flowchart", '"dag" -> "graph"; "grade" -> "flowchart"'),
    ("graph -> diet", '"graph" -> "diet"'),
    # DOT
    ("/* c */ DiGraph G { rankdir=LR; X:n -> Y:s:e // c\n X -> Y [dir=both][style=dashed,] }", BOW),
    ('digraph { U [label="Unobserved\\nConfounders"]; U -> {X, Y}; X -> Y }', HIDDEN),
    ("digraph { U [label=<<i>hidden</i>>]; U -> X, Y; X -> Y }", HIDDEN),
    ('digraph { U [observed="no"]; U -> {X Y}; X -> Y }', HIDDEN),
    ("digraph { { node [shape=point] U } U -> {X Y}; X -> Y }", HIDDEN),
    ("digraph { X -> Y; node [shape=point]; U -> {X Y} }", HIDDEN),
    ("digraph { X -> Y; edge [style=dotted]; U -> {X Y} }", HIDDEN),
    ('digraph { U [style="filled,dashed"]; U -> {X Y}; X -> Y }', HIDDEN),
    ('digraph { subgraph cluster_0 { label="Unmeasured"; U } U -> {X Y}; X -> Y }', HIDDEN),
    ('digraph { U [observed="", shape=point]; U -> {X Y}; X -> Y }', HIDDEN),
    ("digraph { U [latent] X <- U -> Y <- X }", HIDDEN),
    ('digraph { label="Latent confounding"; U; X; U -> {X Y}; X -> Y }', SEEN),
    ("digraph { U -> X [style=dashed]; U -> Y; X -> Y }", SEEN),
    ("digraph { node [style=dashed]; U -> {X Y}; X -> Y }", SEEN),
    ("digraph { U [observed=yes]; U -> {X Y} [style=dashed]; X -> Y }", SEEN),
    ("digraph { X -> Y; subgraph { edge [dir=both]; X -> Y } X -> Z }", BOW + "; X -> Z"),
    ("digraph { X -> Y; X -> Y [style=bidirected]; Y -> Z [style=invis] }", BOW + "; Z"),
    ("digraph { Y -> X [dir=back]; Y -> X [arrowhead=both]; pad [style=invis] }", BOW),
    ("digraph { X -> Y [dir=both, arrowtail=none, arrowhead=normal] }", "X -> Y"),
    ('digraph { node [label="\\N"]; 0 [label=X]; 1 [label="Y"]; 0 -> 1 }', "X -> Y"),
    ("digraph { nodes -> edges; edges -> graphs }", "nodes -> edges -> graphs"),
    ("graph { X -> Y X <-> Y }", BOW),
    # Mermaid
    ("---\ntitle: A\n---\n%%{init: {}}%%\ngraph TD;X-->Y;X<-->Y;", BOW),
    ("```mermaid\nflowchart LR\n  X ==> Y %% c\n  X <-. hidden .-> Y\n```", BOW),
    (
        'flowchart LR\n x((Smoking)) ---> m[/Tar/] -->|harms| y["Cancer (any)"]\n a & b -- so --> y',
        "x -> m -> y; a -> y; b -> y",
    ),
    ("flowchart\n a{{A}} -. t .-> b>B] == t ==> c[(C)]\n a ~~~ c\n a--text-->c", "a -> b -> c; a -> c"),
    ('flowchart LR\n U["Uxy"] -.-> X((X))\n U -.-> Y((Y))\n X --> Y', HIDDEN),
    ("flowchart LR\n U[Unmeasured cause] --> X & Y\n X --> Y", HIDDEN),
    ("flowchart LR\n U:::latent --> X & Y\n X --> Y", HIDDEN),
    ("flowchart LR\n U --> X & Y\n X --> Y\n style U fill:#fff,stroke-dasharray: 5 5", HIDDEN),
    ("flowchart LR\n classDef k stroke-dasharray:3\n U --> X & Y\n X --> Y\n class U k;", HIDDEN),
    ("flowchart LR\n U --> X & Y\n X --> Y\n linkStyle 0, 1 stroke-dasharray:3", HIDDEN),
    ("flowchart LR\n subgraph s [Hidden]\n direction TB\n U\n end\n U --> X & Y\n X --> Y", HIDDEN),
    ('flowchart LR\n U -.-> X\n U --> Y\n X e1@--> Y\n click X "a;b"\n X@{ shape: circle }', SEEN),
    ("flowchart LR\n 1([$$X$$])\n 2([$$Y_{1}$$])\n 1 --> 2\n 1 -.- 2", "X -> Y_1; X <-> Y_1"),
    ("graph LR\n o --> x\n x-->ending --> class", "o -> x -> ending -> class"),
    # GML
    ('graph[directed 1node[ id "y" label "Y"]node[id x label X]edge[source x target "y"]]', "X -> Y"),
    (
        'Creator "igraph"\nVersion 1\n' + gml(['id 0 name "X"', 'id 1 name "a&amp;b"'], GML_EDGES[:1]),
        'X -> "a&b"',
    ),
    (gml([*GML_XY, 'id 2 label "U" observed "no"'], GML_EDGES), HIDDEN),
    (gml([*GML_XY, 'id 2 label "Unobserved"'], GML_EDGES), HIDDEN.replace("U", "Unobserved")),
    (gml(GML_XY, ["source 0 target 1", 'source 0 target 1 dir "both"'], "directed 1 multigraph 1"), BOW),
    (
        gml(GML_XY, ['source 0 target 1 graphics [ sourceArrow "standard" targetArrow "standard" ]']),
        "X <-> Y",
    ),
    # GraphML
    (
        graphml(
            f'{XY}<node id="U"><data key="k">false</data></node>{FORK}', '<key id="k" attr.name="observed"/>'
        ),
        HIDDEN,
    ),
    (
        graphml(
            f'<node id="U"/>{FORK}' + XY.replace('"/><', '"><data key="k">0</data></node><', 2),
            '<key id="k" for="node" attr.name="latent"><default>1</default></key>',
        ),
        HIDDEN,
    ),
    (graphml(f'<node id="U"/><node id="box"><graph>{XY}</graph></node>{FORK}'), SEEN),
    (graphml(yed_node(0, "X") + yed_node(1, "Y") + yed_edge("none") + yed_edge("standard")), BOW),
    # Marks, settings and groups that are easily misread
    ('dag { graph [bb="0,0,1,1"] X [e=1] Y [o=1] X -> Y [beta=1e-3] }', "X -> Y; X [exposure]; Y [outcome]"),
    ("X -> Y; o-> X", "o -> X -> Y"),
    ("strict digraph { X -> Y; X -> Y [dir=both] }", "X <-> Y"),
    ("strict digraph { X -> Y [dir=both]; edge [dir=forward]; X -> Y }", "X <-> Y"),
    ("digraph { subgraph s {X; Y} U -> subgraph s {}; X -> Y; U [latent=true] }", HIDDEN),
    ("digraph { subgraph s {label=hidden} subgraph s {U} U -> {X Y}; X -> Y }", HIDDEN),
    ('digraph { U [observed="None"]; U -> {X Y}; X -> Y }', SEEN),
    ("flowchart LR\nR&D --> X' --> a/b\nA & B --> X'", '"R&D" -> "X\'" -> "a/b"; {A B} -> "X\'"'),
    ("flowchart LR\nX e1@--> Y\ne1@{ animate: true }", "X -> Y"),
    ("flowchart LR\nU --> X & Y\nX --> Y\nstyle U stroke-dasharray : 5", HIDDEN),
    (gml(GML_XY, ["source 0 target 1", 'source 0 target 1 graphics [ arrow "both" ]']), BOW),
    (gml(GML_XY, ['source 1 target 0 graphics [ arrow "first" ]']), "X -> Y"),
    (
        gml(
            [*GML_XY, 'id 2 label "U" gid 3', "id 3 isGroup 1 gid 4", 'id 4 label "Hidden" isGroup 1'],
            GML_EDGES,
        ),
        HIDDEN,
    ),
    (
        graphml(
            f'<node id="b"><data key="label">Latent</data><graph><node id="U"/></graph></node>{XY}{FORK}'
        ),
        HIDDEN,
    ),
    # R
    ('dagify(Y ~ X + U, X ~ U, latent = "U", coords = list(x = c(X = -1, Y = 2.5)))', HIDDEN),
    ("ggdag::dagify(Y ~ X, X ~~ Y,) |> tidy_dagitty() %>% ggdag() + theme_dag()", BOW),
    ("dagify(y ~ (a) + curved(c, 0.5), y ~~ d + e, f ~ 1)", "{a c} -> y; y <-> {d e}; f"),
    ('dagify(`a b` ~ x:z, exposure = c("x", "z"), outcome = NULL)', '{x z} -> "a b"; {x z} [exposure]'),
    ("# mine\nY ~ X + U\nX ~ U", SEEN),
    (
        "library(dagitty)\n# dagitty('A -> B')\ng <- dagitty(\"dag {\n U -> {X Y}\n X [latent] X -> Y }\")\n"
        'latents(g) <- "U"\ncoordinates(g) <- list(x = 1)\nplot(g)\nsets <- adjustmentSets(g)',
        HIDDEN,
    ),
    ('net = model2network("[U][X|U][Y|X:U]")', SEEN),
    # bnlearn, Tetrad, BIF and older dagitty
    ("[Y|X:U][U]\n[X|U]", SEEN),
    (
        "Graph Nodes:\nX;Y;(U)\n\nGraph Edges:\n1. U --> X\n2. Y <-- U\n3. X --> Y\n"
        "\nGraph Attributes:\nBIC: 1",
        HIDDEN,
    ),
    ("Graph Nodes:\nX,Y\nGraph Edges:\n1. X --> Y\n2. X <-> Y", BOW),
    (
        "// variable W\nnetwork unknown { property variable V; }\n"
        "variable U { type discrete [ 2 ] { a, b }; }\n"
        'probability ( U ) { table 0.5, 0.5; }\nprobability ( "X" "U" ) {}\n'
        "probability ( Y | X, U ) { (a, a) 1; }",
        SEEN,
    ),
    (
        "X E @-1.0,1.0\nY O @1,1\nan%20U U @0,0\n\nan%20U X @0,1 Y\nX Y",
        'X -> Y; "an U" -> {X Y}; X [e]; Y [o]; "an U" [u]',
    ),
    ("X 1\nM 1\nY 1\n\nX M Y\nM Y\nY X", "X -> M -> Y; X <-> Y"),
    # Tables
    ("from,to\nU,X\n\nU,Y\nX,Y\n,", SEEN),
    ('"";"Target";"Source";"Type";"Weight"\n1;Y;X;Directed;1\n2;X;Y;<->;0.5', BOW),
    ('"from" "to"\n"1" "U" "X"\n"2" "U" "Y"\n"3" "X" "Y"', SEEN),
    ("name,x,y,direction,to\nX,0,0,->,Y\nY,1,0,NA,NA", "X -> Y"),
    ('parent\tchild\n"a, b"\tc', '"a, b" -> c'),
    (",X,Y,U\nU,1,1,0\nX,0,1.0,\nY,0,0,FALSE", SEEN),
    ("# arrows\n\tX\tY\nX\t0\t1\nY\t0\t0", "X -> Y"),
    (",X,Y,\nX,0,1e0,\nY,0,0,", "X -> Y"),
    ("X\tY\nX\t0\t1\nY\t0\t0", "X -> Y"),
    ("from,to\n1,2.0\n2,3.0\n4,", "1 -> 2 -> 3; 4"),
    ("from,to,label\nX,Y,harms\nX,Y,<->", BOW),
    ('g <- as.dagitty("dag { x -> y }")\ng <- graphLayout(g)\np <- g %>% ggdag()', "x -> y"),
    # Lone nodes are no table
    ("A; B;\n  C; D", "A; B; C; D"),
    ("A, B, C", "A; B; C"),
    ("V; W", "V;\nW;"),
    ("U, V, W\nU -> V", "U -> V; W"),
    ("source, target\nsource -> target", "source -> target"),
    ('"v","w","e"\n"X","Y","->"', "X -> Y"),
    ("from; to; A -> B", "from; to; A -> B"),
    ("From;To;\r\nA;B;\r\n;;\r\n", "A -> B"),
    ("sep=;\nfrom;to\nA;B", "A -> B"),
    ('[1] "[A][B|A]"\n', "A -> B"),
    ('     from to \n[1,] "A"  "B"\n[2,] "B"  "C"', "A -> B; B -> C"),
    ("digraph { y [label=Pain]; r [records=Pain] }", "y; r [records=y]"),
    ("flowchart LR\ny[Pain] --> r:::records_Pain", "y -> r; r [records=y]"),
    ("digraph { Y [missing=0.2]; X -> Y }", "X -> Y"),
    ('(g <- dagify(Y ~ X + U, X ~ U))\nlatents(g) <- "U"', HIDDEN),
    ('plot(g <- dagify(Y ~ X + U, X ~ U))\nlatents(g) <- "U"', HIDDEN),
    ("dag <- dagify(Y ~ X)\nggdag(dag = dag)", "X -> Y"),
    (r'dagitty("dag { caf\u00e9 -> y\r\n y -> z }")', "café -> y -> z"),
    ('digraph { X -> Y; X -> Y [direction="<->"] }', BOW),
    ("digraph { X -> Y; X -> Y [dir=bidirectional] }", BOW),
    ('digraph { Y -> X [type="<-"] }', "X -> Y"),
    ("digraph { X -> Y; X <-> Y [style=invis] }", "X -> Y"),
    ("digraph { U [style=INVIS]; U -> {X Y}; X -> Y }", HIDDEN),
    ("flowchart LR\nX --> S\nclass S selected,big %% a remark", "X -> S; S [selected]"),
]

REFUSALS = [
    ("digraph { U [latnet=true]; U -> X }", "did you mean latent"),
    ("digraph { X -> Y [dir=bot] }", "did you mean both"),
    ("g <- dagify(y ~ x)\n`g` <- other(`g`)", "never run"),
    *(
        (f"X -> Y [{look}]", "change the arrow")
        for look in ("dir=back", "dir=none", "style=bidirected", "bidirected")
    ),
    ("U -> X; U [lat]", "did you mean latent"),
    ("flowchart LR\nU --> X\nclass u latent", "given to u, which is no node"),
    ('g <- dagify(y ~ u)\nprint(latents(h) <- "u")', "R is never run"),
    ("0 1 0\n0 0 0\n1 0 0", "same names along its top and down its side"),
    ("digraph { Y; R [records=y] }", "did you mean Y"),
    ("flowchart LR\nY --> R:::records_y", "did you mean Y"),
    ("X -> Y; R [records=X, records=Y]", "records one node"),
    ("digraph { X -> Y; R [records=X, records=Y] }", "records one node"),
    ("digraph { X -> Y; R [records=X]; R [records=Y] }", "records one node"),
    ("flowchart LR\nX --> Y --> R:::records_X\nclass R records_Y", "records one node"),
    ("Y -> R; R [record=Y]", "unknown mark record"),
    ("Y -> R; Y [missing]", "unknown mark missing"),
    ("digraph { Y -> R; R [missing=Y] }", "unknown mark missing"),
    ('{Y R} -> "Y*"; R [records=Y]', "proxy of Y"),
    ("Y -> Y*", "mark its indicator"),
    ('{"nodes": [], "edges": []}', "JSON"),
    ("from,to,label\nX,Y,o->", "class of graphs"),
    ("\n".join(networkx.generate_gexf(networkx.DiGraph([("X", "Y")]))), "<gexf>"),
    ("from,to\nZ,X,0.5\nX,Y,0.7", "this row has 3 cells"),
    ("from,to\n1,2,0.5\n2,3,0.7", "this row has 3 cells"),
    ("from to\nblood pressure stroke\nbody mass stroke", "this row has 3 cells"),
    ("from,to\nNA,Z\nNA,W", "missing"),
    ("from,to\nZ,X\nX,NaN", "missing"),
    ("child,parent\nX,Z\nY,X;Z", "several nodes"),
    ("to\\from,X,Y\nX,0,0\nY,1,0", "transpose"),
    ('g <- model2network("[X][Y]")\ng %<>% set.arc("X", "Y")', "line 2, column 3: R is never run"),
    ('g <- model2network("[X][Y]")\nh <- set.arc(g, "X", "Y")', "never run"),
    ('g <- model2network("[X][Y]")\ng <- graphLayout(set.arc(g, "X", "Y"))', "never run"),
    ('g <- dagify(y ~ u)\nif (FALSE) latents(g) <- "u"', "`if` is not read"),
    ("dagify(y ~ x + ~z)", "a formula of its own"),
    ("A o-> D; D -> C", "class of graphs"),
    ("dag { A o-o D }", "class of graphs"),
    ("diagraph {\nA -> B;\n}", "diagraph opens no kind of graph"),
    ("X [a=0.3]", "takes it for the mark adjusted"),
    (gml([*GML_XY, "id 2 isGroup 1"], GML_EDGES), "the group 2"),
    (gml([*GML_XY[:1], "id 1 gid 2", "id 2 isGroup 1 gid 2"], []), "nested deeper"),
    (r"\begin{tikzpicture} \draw[->] (x) -- (y); \end{tikzpicture}", "TikZ"),
    ("y ~ x z", "column 7: expected a node and its causes"),
    ("y ~ b*x", "joined by +"),
    ("y ~ x\nf =~ a + b", "line 2"),
    ("a + b ~ x", "expected"),
    ('dagify(y ~ x, latnt = "x")', "column 15: dagify() takes"),
    ("dagify(y ~ x, latent = hidden)", "names in quotes"),
    ('dagify(y ~ x, latent = "u")', "no node u"),
    ('dagify(y ~ x) |> control_for("x")', "never run"),
    ('g <- dagify(y ~ x)\ng <- setVariableStatus(g, "latent", "x")', "line 2, column 1: this may change"),
    ('g <- dagify(y ~ x)\nh <- g\nlatents(h) <- "x"', "never run"),
    ("a <- dagify(y ~ x)\nb <- dagify(x ~ y)", "second graph"),
    ('dagitty(paste0("dag {", edges, "}"))', "one string"),
    ("g <- dagitty('dag {\n X -- Y }')", "line 2, column 4: -- is ambiguous"),
    ("y ~ " + "(" * 200 + "x" + ")" * 200, "nested deeper"),
    ("[x][y|x:z]", "column 4: z is not among the nodes"),
    ("[x][x|y][y]", "given twice"),
    ("[x][y|x] and so on", "column 10: expected"),
    (
        "Graph Nodes:\nX;Y\nGraph Edges:\n1. X --- Y",
        "line 4, column 1: a graph with the edge 1. X --- Y stands",
    ),
    ("Graph Nodes:\nX;Y\nGraph Edges:\n1. X --> Y dd nl", "class of graphs"),
    ("Graph Nodes:\nX;Y\nGraph Edges:\n1. X --> Z", "Z is not among the nodes"),
    ("Graph Nodes:\nX;Y\n1. X --> Y", "Graph Edges: is missing"),
    (
        "network n {}\nvariable X {}\nvariable Y {}\nprobability ( X ) {}",
        "line 3, column 1: Y has no probability",
    ),
    ("network n {}\nprobability ( X, Y | Z ) {}", "one node and its parents"),
    ("X E\nY O\n\nX Z", "Z is not among the nodes"),
    ("Z,X\nZ,Y\nX,Y", "put from,to above it"),
    ("X,Y,Z\n0,1.5,2\n1,0.3,4", "table of data"),
    ("X,Y\n0,1\n1,0", "table of data"),
    ("X\n0\n1\n0", "like a table"),
    ("My graph\n\nfrom,to\nX,Y", "line 1, column 1: a table starts with its header"),
    ("My graph;;\nfrom;to;type\nX;Y;->\nA;B;directed", "a title, remove it"),
    ("My graph,,\n,,\nfrom,to,type\nX,Y,<->", "a title, remove it"),
    ("My graph,,\n,X,Y\nX,0,1\nY,0,0", "a title, remove it"),
    ("from,to,type\n", "no edge"),
    ("X;Y;->\nA;B;directed", "An edge list has the columns from and to"),
    (",X,Y\nX,0,1\nY,0,0\nTotal,0,1", "line 4, column 1: no column of the matrix is spelled as"),
    (",X,Y,Notes\nX,0,1,a\nY,0,0,b", "no row for its column 'Notes'"),
    ("from,to\nX,Y\nY,Z,W", "line 3"),
    ("from,to\nX,NA", "missing"),
    ("V; W\nX; Y", "put from,to above it"),
    ("from,to\nX,\nY,", "no edge"),
    (",X,Y,Z\n", "table"),
    ("from,to,latent\nU,X,yes", "the column latent"),
    ("from,to,type\nX,Y,undirected", "ambiguous"),
    ("from,to,type\nX,Y,o->", "class of graphs"),
    ("from,to,weight\nX,Y,0", "weight 0"),
    (",X,Y\nX,0,1\nY,1,0", "joined both ways"),
    (",X,Y\nX,0,-1\nY,1,0", "from X to Y is -1"),
    ("X -> Y; X -- Z", "column 11: -- is ambiguous"),
    ("dag { X —— Z }", "ambiguous"),
    ("X -> ", "column 5: expected `{` or a name, but the text ends"),
    ("A -> b-c", "double quotes"),
    ("'a b' -> c", "double quotes"),
    ('X -> "Y', "closing quote"),
    ("blood pressure -> Y", "space alone"),
    ("X -> blood pressure", "space alone"),
    ("U latent\nU -> X", "space alone"),
    ("dag { U latent; U -> X }", "U [latent]"),
    ("Z -> X, Y; X -> Y", "braces"),
    ("X, Z -> Y; Z -> X", "braces"),
    ("X -> U [latent]", "marks no node"),
    ("digraph { X -> U [latent] }", "marks no node"),
    ("U [latent=false]", "ambiguous"),
    ("U [latnet]", "did you mean latent"),
    ("latent = U", "U [latent]"),
    ("X => Y", "expected"),
    ("X -> {}", "empty group"),
    ("pdag { X -> Y }", "partially directed"),
    ("pag { X @-> Y }", "pag"),
    ("mag { X <-> Y }", "mag"),
    ("dag { X @-@ Y }", "partially directed"),
    ("X -> Y; Y -> Z; Z -> X", "cycle: X -> Y -> Z -> X"),
    ("# nothing", "no nodes"),
    ("caf\u00e9 -> X; cafe\u0301 -> Y", "look alike"),
    ("model.dot", "pathlib.Path"),
    ("graph { X -- Y }", "undirected"),
    ("digraph { X -> Y [dir=none] }", "no arrowhead"),
    ("digraph { X -> Y [arrowhead=none] }", "no arrowhead"),
    ("digraph { X -> Y [dir=both, arrowtail=odot] }", "partially directed"),
    ("digraph { A -> B, C -> D }", "comma"),
    ("digraph { U [observed=maybe] }", "yes or no"),
    ("digraph { 0 [label=X]; 1 [label=X] }", "two nodes are called X"),
    ("digraph {\n X -> Y", "line 2"),
    ("flowchart LR\n X --- Y", "line 2, column 4: --- marks an undirected link"),
    ("flowchart LR\n X -- Y", "ambiguous"),
    ("flowchart LR\n X <--- Y", "ambiguous"),
    ("flowchart LR\n A---xB", "cross"),
    ("flowchart LR\n A o--> B", "partially directed"),
    ("---\ntitle: A\n---\nflowchart LR\n X -> Y", "line 5, column 4: expected"),
    ("flowchart LR\n subgraph S\n A\n end\n S --> B", "subgraph"),
    ("flowchart LR\n X[Y] --> Y[X]", "ambiguous"),
    (gml(GML_XY, GML_EDGES[:1], head=""), "directed 1"),
    (gml(GML_XY, GML_EDGES), "undefined source"),
    (gml(["id 0 label ?"], []), "line 2, column 19"),
    (graphml(XY, default="undirected"), "undirected"),
    (graphml(XY.replace('target="Y"', 'target="Y" directed="false"')), "undirected"),
    (graphml(XY + FORK), "'U'"),
    (graphml("<node>"), "line 4"),
    ('<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
    ('g <- dagify(y ~ u); (g <- setVariableStatus(g, "latent", "u"))', "never run"),
    ('g <- dagify(y ~ u); plot(g <- setVariableStatus(g, "latent", "u"))', "never run"),
    ('h <- g <- dagify(y ~ u); g <- setVariableStatus(g, "latent", "u")', "never run"),
    (r'dagitty("dag { caf\xe9 -> y }")', "column 19: the escape"),
    ("x ~ z\ny ~ .", "all other columns"),
    ('digraph { X -> Y [type="o->"] }', "class of graphs"),
    ('digraph { X -> Y [type="---"] }', "no arrowhead"),
    ("digraph { X <-> Y [arrowtail=odot] }", "change the ends"),
    ("digraph { X @-> Y }", "class of graphs"),
    ("X -> Y [dir=both, arrowtail=odot]", "change the arrow"),
    ("X -> Y [dir=both, arrowhead=none]", "change the arrow"),
    (gml(GML_XY, ['source 0 target 1 graphics [ targetArrow "transparent_circle" ]']), "circle"),
    (gml(GML_XY, ['source 0 target 1 graphics [ targetArrow "none" ]']), "no arrowhead"),
    ("flowchart LR\nU --> X\nV --> X\nclass U V latent", "commas between nodes"),
    ("flowchart LR\nX --> S\nclass s selected", "given to s, which is no node"),
    ("flowchart LR\nU --> X\nstyle u stroke-dasharray: 5 5", "given to u, which is no node"),
    ("from;to;weight\nX;Y;0,0\nY;Z;1,5", "weight 0"),
    ("from,to,weight\nX,Y,FALSE", "weight 0"),
    (networkx.Graph([("X", "Y")]), "undirected"),
    (networkx.DiGraph([(1, "1")]), "two nodes are called 1"),
    ([("X", "Y")], "from_edges"),
]


@pytest.mark.parametrize(("text", "meaning"), READINGS)
def test_reading(text, meaning):
    assert read_graph(text) == read_graph(meaning)


@pytest.mark.parametrize(("graph", "cause"), REFUSALS)
def test_refusal(graph, cause):
    with pytest.raises(InputError) as refusal:
        read_graph(graph)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_read_the_same_however_saved(tmp_path, encoding, line_end):
    for text, meaning in READINGS:
        (tmp_path / "graph").write_bytes((text + "\n").replace("\n", line_end).encode(encoding))
        assert read_graph(tmp_path / "graph") == read_graph(meaning)


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "old.txt").write_bytes("X -> Y\nGröße -> Y".encode("cp1252"))
    assert read_graph(tmp_path / "old.txt") == read_graph("X -> Y; Größe -> Y")
    with pytest.raises(InputError, match=r"absent.dot: cannot read"):
        read_graph(tmp_path / "absent.dot")


def test_a_spreadsheet_is_refused_as_one(tmp_path):
    (tmp_path / "edges.XLSX").write_bytes(b"PK\x03\x04\x14\x00\xff\xfe")
    with pytest.raises(InputError, match=r"edges.XLSX: a spreadsheet .* as CSV"):
        read_graph(tmp_path / "edges.XLSX")


def test_plain_syntax_gives_these_edges_and_marks():
    graph = as_diagram('X -> M -> Y; X <-> Y; U [latent, pos="1,2"]; Alone')
    assert (graph.directed, graph.bidirected) == ([("X", "M"), ("M", "Y")], [("X", "Y")])
    assert graph.names == ("X", "M", "Y", "U", "Alone")
    assert (graph.marks(), graph.positions) == ({"U": ["latent"]}, {"U": (1, 2)})


def test_networkx_graphs_and_the_files_that_networkx_writes():
    network = networkx.MultiDiGraph([("U", "X"), ("U", "Y"), ("X", "Y"), ("Y", 1)])
    network.add_edge("X", "Y", bidirected=True)
    network.nodes["U"]["observed"] = False
    meaning = read_graph(HIDDEN + "; X <-> Y; Y -> 1")
    assert read_graph(network) == meaning
    for generate in (networkx.generate_gml, networkx.generate_graphml):
        assert read_graph("\n".join(generate(network))) == meaning


def test_data_frames():
    pandas = pytest.importorskip("pandas")
    network = networkx.DiGraph(read_graph(SEEN).directed)
    for convert in (networkx.to_pandas_edgelist, networkx.to_pandas_adjacency):
        assert read_graph(convert(network)) == read_graph(SEEN)
    with pytest.raises(InputError, match="table of data"):
        read_graph(pandas.DataFrame({"X": [0, 1], "Y": [1, 0]}))


def test_the_roles_of_a_pgmpy_graph():
    network = networkx.DiGraph(read_graph(SEEN).directed)
    network.latents, network.exposures, network.outcomes = {"U"}, {"X"}, {"Y"}
    assert read_graph(network) == read_graph(HIDDEN + "; X [exposure]; Y [outcome]")


def test_more_nodes_can_be_hidden():
    graph = read_graph(SEEN)
    assert read_graph(graph, latent=["U"]) == read_graph(HIDDEN) != graph
    with pytest.raises(InputError, match="no node u; did you mean U"):
        read_graph(graph, latent=["u"])


def test_positions_are_written_with_no_exponent():
    assert 'pos="0.00001,1500000"' in read_graph('X [pos="0.00001,1500000"]').to_dagitty()
