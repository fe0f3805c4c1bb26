"""The `prover` command.

Each subcommand is a module here, imported only when it is used. Its docstring is its help, and it
has `EXAMPLES`, `configure(parser)` and `run(options) -> exit status`.
"""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise

from prover.cli import output
from prover.cli.inputs import Parser
from prover.errors import InputError

COMMANDS = {
    "prove": "prove a query or an equation, or show why there is no proof",
    "verify": "check a derivation, step by step",
    "web": "open the workbench, a page for drawing, proving and checking",
    "adjust": "list adjustment or front-door sets, or check a set of your own",
    "instruments": "list the instruments for an effect",
    "bounds": "prove bounds on what the data do not identify",
    "implies": "list what the graph predicts of the data, and test it on a table",
    "separate": "test a d-separation, and show the open path if it fails",
    "project": "hide some variables of a graph (latent projection)",
    "convert": "write a graph as dagitty, DOT, Mermaid or SVG",
    "estimate": "prove a formula and evaluate it on a table of data",
    "grade": "mark a folder of answers, with feedback for each",
    "hint": "give a hint for the next step of a derivation",
    "exercise": "make a sheet of fresh exercises, or its key",
    "batch": "answer many queries and derivations, in JSON Lines",
}
_INTERNAL_ERROR, _INTERRUPTED, _CLOSED_PIPE = 70, 130, 141  # as sysexits.h and the shell have them


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if arguments is None:
        atexit.register(gc.freeze)  # or Python's last search for cycles takes a tenth of a short run
        gc.set_threshold(100_000)  # and the searches during imports, which find nothing, a twentieth
    try:
        output.prepare_streams()
        status = _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Python flushes once more as it exits, and would complain again then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return _CLOSED_PIPE
        print(f"prover: error: standard output: {error.strerror}", file=sys.stderr)
        return output.EXIT_STATUS["error"]
    return status


def _run(arguments: list[str]) -> int:
    as_json = "--format=json" in arguments or ("--format", "json") in pairwise(arguments)
    try:
        if arguments[:1] == ["help"] and arguments[1:]:
            arguments = [arguments[1], "--help"]
        _refuse_curly_quotes(arguments)
        if not arguments or (name := arguments[0]) not in COMMANDS:
            from prover.cli.usage import usage

            return usage(arguments, COMMANDS)
        command = import_module(f"prover.cli.{name}")
        examples = "".join(f"\n  {line}" for line in command.EXAMPLES.strip().splitlines())
        parser = Parser(f"prover {name}", description=command.__doc__, epilog=f"examples:{examples}")
        command.configure(parser)
        options = parser.parse_intermixed_args(arguments[1:])
        output.settle(options)
        as_json = getattr(options, "format", None) == "json"
        return int(command.run(options))
    except SystemExit as done:  # after --help, --version or a request to terminate
        return int(done.code or 0)
    except BrokenPipeError:
        raise
    except InputError as error:
        problem, status = error, output.EXIT_STATUS["error"]
    except OSError as error:
        problem = InputError(error.strerror or str(error), source=error.filename and str(error.filename))
        status = output.EXIT_STATUS["error"]
    except MemoryError:
        problem, status = InputError("the memory ran out"), output.EXIT_STATUS["undecided"]
    except Exception as error:
        if os.environ.get("PROVER_DEBUG"):
            raise
        fault = f"a fault in prover, not in your input ({type(error).__name__}: {error})"
        problem, status = InputError(f"{fault}; PROVER_DEBUG=1 shows where"), _INTERNAL_ERROR
    if as_json:
        sys.stdout.write(output.to_json(problem.to_dict()) + "\n")
    else:
        print(f"prover: error: {problem}", file=sys.stderr)
    return status


def _refuse_curly_quotes(arguments: list[str]) -> None:
    """A command copied from a word processor. In a graph, they may still stand around one name."""
    for argument in arguments:
        if argument.startswith(("\u201c", "\u2018", "\u201e")) and not os.path.exists(argument):
            inside = argument[1:].replace("\u2019", "\u201d").replace("\u201c", "\u201d")
            name, closed, _ = inside.partition("\u201d")
            if not closed or any(sign in name for sign in ("->", "<-", "|")):
                message = f'the shell does not take {argument[0]} for a quotation mark: type " instead'
                raise InputError(message)
