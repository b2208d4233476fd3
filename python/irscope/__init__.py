"""Shows what each compiler pass changed, runs any stage, and finds the pass that broke the program.

    trace = irscope.open("passes.log")
    trace.diff(2)
    trace.bisect()

Each call runs the command of the same name. Keywords are its options: `search_time=20` is
`--search-time 20`, and `from_=3` is `--from 3`.
"""

from ._command import Error, IrscopeWarning
from ._record import Recording, record
from ._results import Bisection, Diff, Operation, Replay, Stage, Stages
from ._trace import Trace, open

__all__ = [
    "Bisection",
    "Diff",
    "Error",
    "IrscopeWarning",
    "Operation",
    "Recording",
    "Replay",
    "Stage",
    "Stages",
    "Trace",
    "open",
    "record",
]
