"""What the names of columns say. They match whatever their letter case and punctuation."""

from __future__ import annotations

import re

from ..util import checks

ROLES = {
    "input": {"input", "inputs", "ur", "urs", "underlying", "underlyingform", "inputform"},
    "candidate": {
        *("output", "outputs", "sr", "srs", "surface", "surfaceform", "outputform"),
        *("candidate", "candidates", "cand", "cands", "overt", "overtform"),
    },
    "hidden": {"hidden", "hr", "hiddenstructure", "hiddenrepresentation", "parse", "parses"},
    "frequency": {
        *("frequency", "frequencies", "freq", "freqs", "count", "counts", "tokens", "tokencount"),
        *("obs", "obsfreq", "obscount", "observedfrequency", "observedcount", "observedcounts"),
        *("probability", "prob", "obsprob", "targetp", "targetprob", "winner", "winners"),
    },
    "tab.prob": {"tabprob"},
}
# These give the frequencies only if nothing else does: elsewhere they are constraints or results.
WEAK_FREQUENCY = re.compile(r"n|observed(prob.*)?")
WEIGHTS = {"weight", "weights", "wt", "wts", "constraintweights"}
PRIOR = re.compile(r"(prior)?(mu|μ|mean|sigma.*|σ.*|sd|variance|l1|l2|penalty|prior)")

RESULT = re.compile(
    r"(t\d+)?(predicted|observed|expected|predprob|predfreq|modelprob|modelp).*|pred"
    r"|(p|prob)?norm(ed|ali[sz]ed)(p|prob)?|pnorm|(harmony|maxent|h|penalty)?(score|value)s?"
    r"|(abs|sq|squared)?(error|err|diff|difference|residual)s?"
    r"|e(xp)?(h|harmony|score)|(log|ln)(p|prob|probability|l|lik|likelihood)|likelihood|sumproduct"
)
NOTE = re.compile(r"(note|comment|gloss|remark)(s|es)?")
LABEL = re.compile(
    r"(candidate|cand|input|output|tableau|row|item|subject|participant|trial|word|lexeme)"
    r"(id|index|no|num|number)|index|row|item|subject|participant|trial|tableau"
)
CONSTRAINT = re.compile(r"\*|No[-_ ]?[A-Z]|(?i:max|dep|ident|align|agree|onset|faith|parse|ocp)")


def key(name: str) -> str:
    """'Obs. Prob' and 'obs_prob' are one name. An asterisk counts: '*Obs' is a constraint."""
    return re.sub(r"[\s._:=^()|-]", "", name.casefold())


def role_called(name: str) -> str:
    """The role that a user means in ``columns=``."""
    known = ROLES | {"constraint": {"constraint", "constraints"}}
    for role, aliases in known.items():
        if key(str(name)) in aliases:
            return role
    raise checks.unknown(name, known, "role of a column")
