from .peaks import Peak as Peak
from .peaks import find_peak as find_peak
from .turning import Inflection as Inflection
from .turning import inflections as inflections
from .shares import Share as Share
from .sweeps import Sweep as Sweep
from .sweeps import sweep as sweep
