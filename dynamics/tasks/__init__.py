"""What is to be learned: constraints, candidates, training frequencies and a forced-choice test."""

from .forced_choice import Side, pair_up
from .lookup import Names
from .source import Source
from .task import Start, Task, is_named

__all__ = ["Names", "Side", "Source", "Start", "Task", "is_named", "pair_up"]
