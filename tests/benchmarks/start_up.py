"""`prover prove` as a whole process, beside Python importing lark.

python -m tests.benchmarks.start_up
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

COMMANDS = {
    "import lark": ["-c", "import lark"],
    "import lark, ftfy": ["-c", "import lark, ftfy"],
    "prover prove": ["-m", "prover", "prove", "X -> M -> Y; X <-> Y", "P(y | do(x))"],
    "prover adjust": ["-m", "prover", "adjust", "Z -> X -> Y; Z -> Y", "P(y | do(x))"],
}
FILES = {
    "edges.txt": "X -> M\nM -> Y\nX <-> Y\n",
    "graph.dagitty": "dag {\nX [exposure]\nX -> M -> Y\nX <-> Y\n}\n",
    "graph.dot": "digraph {\nX -> M -> Y;\nX -> Y [dir=both];\n}\n",
    "graph.mmd": "flowchart LR\nX --> M --> Y\nX <--> Y\n",
    "graph.R": "dagify(Y ~ M, M ~ X, X ~~ Y)\n",
    "graph.gml": 'graph [directed 1 node [id 0 label "X"] node [id 1 label "Y"] edge [source 0 target 1]]',
    "graph.graphml": '<graphml><graph><node id="X"/><node id="Y"/>'
    '<edge source="X" target="Y"/></graph></graphml>',
    "edges.csv": "from,to,type\nX,M,->\nM,Y,->\nX,Y,<->\n",
    "tetrad.txt": "Graph Nodes:\nX;M;Y\n\nGraph Edges:\n1. X --> M\n2. M --> Y\n3. X <-> Y\n",
    "bnlearn.txt": "[X][M|X][Y|M]\n",
    "graph.bif": "network n { }\nprobability ( X ) { }\nprobability ( Y | X ) { }\n",
    "older.txt": "X E\nM 1\nY O\n\nX M\nM Y\n",
}


def cpu_seconds(arguments, statuses=(0,)):
    # An installed package has its bytecode.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in statuses
    return usage.ru_utime + usage.ru_stime


def main():
    with TemporaryDirectory() as folder:
        commands = dict(COMMANDS)
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
            commands[f"prove {name}"] = ["-m", "prover", "prove", str(Path(folder, name)), "P(y | do(x))"]
        rounds = [[cpu_seconds(arguments) for arguments in commands.values()] for _ in range(21)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    for name, seconds in zip(commands, times, strict=True):
        print(f"{name:<20} {1000 * seconds:5.0f} ms  {seconds / times[0]:.2f} times")


if __name__ == "__main__":
    main()
