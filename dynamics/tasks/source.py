"""What a reader made of the file that a task came from."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..util import counted


@dataclass(frozen=True)
class Source:
    """Every choice that the reader made, so that none is silent. ``str()`` says it in words."""

    frequencies: str | None  # where they came from; if from nowhere, all are 1
    signs: str = "violations"  # or "scores"
    left_out: dict[str, str] = field(default_factory=dict)  # columns, with the reason for each
    merged: int = 0  # repeated rows
    remarks: tuple[str, ...] = ()
    plasticity: dict[str, float] | None = None  # a Praat grammar's, for those not 1
    changes_path: str | None = None  # a setting in the file under which learning is not Equation 1
    changes_limit: str | None = None  # one under which it does not even end at the best fit

    def __str__(self) -> str:
        parts = [f"frequencies from {self.frequencies}" if self.frequencies else "no frequencies"]
        if self.signs == "scores":
            parts.append("cells taken as scores, not violations")
        if self.left_out:
            parts.append(
                "left out " + ", ".join(f"{c} ({why})" for c, why in self.left_out.items())
            )
        if self.plasticity:
            parts.append(f"the plasticity of {counted(len(self.plasticity), 'constraint')}")
        if self.merged:
            parts.append(f"{counted(self.merged, 'repeated row')} merged")
        return "; ".join([*parts, *self.remarks])
