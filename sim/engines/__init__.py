"""Three ways to play many trials of a plain Python function, which all give the same results. They know no game.

python                  Python itself, which also plays any trial that the other two leave to it
vectorized, array_code  numpy: running it, and the steps as array code
native, llvm            machine code: running it, and the steps as LLVM's assembly
masking, lanes          the same for many trials at once, on a processor with wide vectors
varying                 which numbers differ among trials that play in step
job, runner             what is to be played, and choosing an engine for it
"""

from .job import Job
from .runner import ENGINES, Fallbacks, JobRunner, checked_engine

__all__ = ["ENGINES", "Fallbacks", "Job", "JobRunner", "checked_engine"]
