"""Reading users' files: bytes become cells, cells become rows, and rows become a task."""

from .feature_chart import FeatureChart
from .names import key
from .numerals import is_blank
from .pairs import read_pairs
from .phonotactics import FORM_NAMES, first_word, read_phonotactics
from .priors import read_prior
from .records import Labels, Records, label
from .roles import ADVICE
from .sources import TableSource, opened, several
from .stimuli import StimulusTableError, read_stimuli
from .tableaux import read_tableau
from .ucla_grammar import Grammar
from .weights import read_weights, stored_weights

__all__ = [
    "ADVICE",
    "FORM_NAMES",
    "FeatureChart",
    "Grammar",
    "Labels",
    "Records",
    "StimulusTableError",
    "TableSource",
    "first_word",
    "is_blank",
    "key",
    "label",
    "opened",
    "read_pairs",
    "read_phonotactics",
    "read_prior",
    "read_stimuli",
    "read_tableau",
    "read_weights",
    "several",
    "stored_weights",
]
