"""What is to be learned: constraints, candidates, training frequencies and a forced-choice test."""

from .conjunctions import SMALL, conjunction_name, conjunctions
from .forced_choice import Side, pair_up
from .lookup import Names
from .matching_names import match_constraints
from .source import Source
from .task import Item, Seed, Start, Starts, Task, is_named

__all__ = [
    "SMALL",
    "Item",
    "Names",
    "Seed",
    "Side",
    "Source",
    "Start",
    "Starts",
    "Task",
    "conjunction_name",
    "conjunctions",
    "is_named",
    "match_constraints",
    "pair_up",
]
