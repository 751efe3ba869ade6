"""What is to be learned: constraints, candidates, training frequencies and a test."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from ..util import Array, Floats, Ints, checks, dense, frozen, is_sparse, numbered, side_by_side
from . import forced_choice
from .conjunctions import MAX_CONSTRAINTS, Conjunction, conjunction_name, conjunctions
from .forced_choice import ForcedChoice
from .lookup import Names
from .matching_names import match_constraints
from .source import Source

if TYPE_CHECKING:
    import pandas
    from scipy.sparse import sparray

Start: TypeAlias = ArrayLike | Mapping[str, float] | None

Starts: TypeAlias = "ArrayLike | Sequence[Start] | pandas.DataFrame"  # one in each row
Item: TypeAlias = int | str | tuple[Hashable, str]  # a candidate: by index, name, or input and name
Seed: TypeAlias = "int | np.random.Generator | None"

MAX_CANDIDATES = 5_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Task:
    """A learning problem: constraints, candidates, training frequencies and a test.

    Build one with a ``from_`` method, or with `read_tableau`.

    Attributes
    ----------
    scores
        C, constraints by candidates. A higher score is better.
    constraints, short_names
        Their names. Either kind serves as a key.
    candidates, inputs, overt
        Each candidate's name, its input and, with hidden structure, its overt form.
    frequencies
        In training, for each candidate.
    test
        The forced choices between right and wrong answers.
    layout, source
        Of the file that it came from, and what the reader made of that.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.Task.from_violations([[1, 0], [0, 1]], training=[3, 1], constraints=["*Coda", "Max"])
    Task(inputs=1, candidates=2, constraints=2, tokens=4, pairs=1)
    """

    scores: Array
    constraints: tuple[str, ...]
    candidates: tuple[str, ...]
    inputs: tuple[Any, ...]
    frequencies: Floats
    test: ForcedChoice
    overt: tuple[Any, ...] | None = None
    short_names: tuple[str, ...] = ()
    layout: str | None = None
    source: Source | None = None
    conjunctions: tuple[Conjunction, ...] = ()  # what the constraints are, if made from features

    @classmethod
    def from_scores(
        cls,
        scores: ArrayLike | sparray,
        *,
        legal: Iterable[Item] | Iterable[bool] | None = None,
        training: ArrayLike | None = None,
        inputs: Iterable[Hashable] | None = None,
        positive: ArrayLike | None = None,
        negative: ArrayLike | None = None,
        overt: Iterable[Hashable] | None = None,
        constraints: Iterable[str] | None = None,
        candidates: Iterable[str] | None = None,
    ) -> Task:
        """A task from each constraint's score for each candidate.

        Parameters
        ----------
        scores
            Constraints by candidates, dense or SciPy sparse.
        legal
            The candidates that occur, equally often, as in the poster: indices, names or a mask.
        training
            Frequencies, in place of `legal`. An overt form's is the sum over its parses.
        inputs
            A label for each candidate. Those with one label compete.
        positive, negative
            Weights of the right and the wrong answers, in place of the default test.
        overt
            A label for each candidate. Those of an input that share one sound alike.
        constraints, candidates
            Their names.

        Returns
        -------
        Task
            With its own copy of the numbers.

        Examples
        --------
        >>> import dynamics as dy, numpy as np
        >>> dy.Task.from_scores(np.eye(4), legal=[0, 1]).training
        array([0.5, 0.5, 0. , 0. ])
        """
        matrix = _score_matrix(scores, "scores")
        m, n = matrix.shape
        names = tuple(map(str, _labels(constraints, "constraints", m, "C")))
        if len(set(names)) < m:
            repeated = Counter(names).most_common(1)[0][0]
            raise ValueError(f"constraint names must differ; '{repeated}' is repeated")
        outputs = tuple(map(str, _labels(candidates, "candidates", n, "x")))
        sources = (0,) * n if inputs is None else _labels(inputs, "inputs", n)
        heard = None if overt is None else _labels(overt, "overt", n)
        forms, form_inputs = _forms(sources, heard)
        if (legal is None) == (training is None):
            raise ValueError("give exactly one of legal= and training=")
        if training is None:
            is_legal = np.bincount(forms, Names(outputs, sources).mask(legal)) > 0
            if is_legal.all() or not is_legal.any():
                missing = "illegal" if is_legal.any() else "legal"
                raise ValueError(f"there is no {missing} candidate; the test needs one of each")
            training = (is_legal / np.bincount(forms))[forms]
        frequencies = frozen(checks.amounts(training, "training frequencies", n).copy())
        if (positive is None) != (negative is None):
            raise ValueError("give both of positive= and negative=, or neither")
        if positive is None:
            test = forced_choice.by_rule(np.bincount(forms, frequencies), form_inputs)
        else:
            plus = np.bincount(forms, checks.amounts(positive, "positive", n))
            minus = np.bincount(forms, checks.amounts(negative, "negative", n))
            test = forced_choice.from_distributions(
                plus, minus, form_inputs, [*dict.fromkeys(sources)]
            )
        return cls(matrix, names, outputs, sources, frequencies, test, heard)

    @classmethod
    def from_violations(cls, violations: ArrayLike | sparray, **options: Any) -> Task:
        """A task from a tableau. Its scores are minus the violations.

        Parameters
        ----------
        violations
            Candidates by constraints.
        **options
            As for `from_scores`.

        Returns
        -------
        Task
            With its own copy of the numbers.

        Examples
        --------
        >>> import dynamics as dy
        >>> dy.Task.from_violations([[2], [0]], legal=[1]).scores
        array([[-2.,  0.]])
        """
        if is_sparse(violations):
            return cls.from_scores(-cast(Any, violations).astype(float).T, **options)
        return cls.from_scores(0.0 - checks.numbers(violations, "violations").T, **options)

    @classmethod
    def from_features(
        cls,
        stimuli: Iterable[Iterable[Hashable]] | pandas.DataFrame,
        *,
        max_order: int | None = None,
        features: Sequence[str] | None = None,
        **options: Any,
    ) -> Task:
        """A task with a constraint for each conjunction of feature values, the empty one too.

        Parameters
        ----------
        stimuli
            A row of feature values for each stimulus, or a data frame.
        max_order
            The most features in a conjunction. By default, all of them.
        features
            Their names.
        **options
            As for `from_scores`.

        Returns
        -------
        Task
            A stimulus scores 1 on each conjunction that it fits.

        Examples
        --------
        >>> import dynamics as dy
        >>> dy.Task.from_features(["pa", "ta"], legal=[0], max_order=1, features="CV").constraints
        ('[]', '[C:p]', '[C:t]', '[V:a]')
        """
        scores, found, candidates = conjunctions(stimuli, max_order, features)
        names: dict[str, Any] = {
            "constraints": map(conjunction_name, found),
            "candidates": candidates,
        }
        task = cls.from_scores(scores, **(names | options))
        return task if "constraints" in options else replace(task, conjunctions=tuple(found))

    def without(self, constraints: str | Iterable[str]) -> Task:
        """The same task with fewer constraints.

        Parameters
        ----------
        constraints
            The names of those to leave out.

        Returns
        -------
        Task
            With the same data and the same test.

        Examples
        --------
        >>> import dynamics as dy
        >>> dy.examples.dutch_syllables().without(["*Coda", "Onset"]).constraints
        ('*ComplexCoda', '*ComplexOnset', 'Faith')
        """
        names = [constraints] if isinstance(constraints, str) else constraints
        gone = [*map(self.constraint_index, names)]
        if not (stay := np.setdiff1d(np.arange(len(self.constraints)), gone)).size:
            raise ValueError("a task needs at least one constraint")
        source, held_out = self.source, {k: row[stay] for k, row in self.test.held_out.items()}
        if source and source.plasticity:
            rates = {
                k: v
                for k, v in source.plasticity.items()
                if k not in _picked(self.constraints, gone)
            }
            source = replace(source, plasticity=rates or None)
        return replace(
            self,
            scores=frozen(self.scores[stay]),
            constraints=_picked(self.constraints, stay),
            short_names=_picked(self.short_names, stay),
            conjunctions=_picked(self.conjunctions, stay),
            test=replace(self.test, held_out=held_out),
            source=source,
        )

    def with_frequencies(self, counts: ArrayLike) -> Task:
        """The same tableau with other training data.

        Parameters
        ----------
        counts
            One for each candidate.

        Returns
        -------
        Task
            A test that was chosen by the frequencies is chosen again. Any other stays.

        Examples
        --------
        >>> import dynamics as dy
        >>> dy.examples.four_candidates().with_frequencies([5, 2, 1, 0])
        Task(inputs=1, candidates=4, constraints=4, tokens=8, pairs=3)
        """
        frequencies = frozen(checks.amounts(counts, "frequencies", len(self.candidates)).copy())
        test, rules = self.test, [r for r in ("attested", "most_frequent") if r in self.test.rules]
        if rules:
            inputs = self.input_index[np.unique(self.forms, return_index=True)[1]]
            rule = rules[0] if len(rules) == 1 else None
            test = forced_choice.by_rule(np.bincount(self.forms, frequencies), inputs, rule)
        return replace(self, frequencies=frequencies, test=test)

    def with_test(
        self,
        test: str | Task | Iterable[Sequence[Item | float]],
        held_out: Collection[Item] | Mapping[str, Start] = (),
    ) -> Task:
        """The same task with another test.

        Parameters
        ----------
        test
            ``"attested"``, ``"most_frequent"``, or pairs ``(right, wrong)`` or ``(right, wrong,
            weight)``. An item is an index, a name or ``(input, name)``. Or another tableau, such as
            a wug test, whose inputs then join this task without training. Constraints match by
            name, and its frequencies, if it has any, say which answers are right.
        held_out
            Items that are tested but take no part in training: a mapping from new names to their
            scores, or a list of candidates to take out of the task.

        Returns
        -------
        Task
            A new one.

        Examples
        --------
        >>> import dynamics as dy
        >>> task = dy.examples.four_candidates()
        >>> task.with_test([("x0", "x3")]).test
        1 pair: listed pair by pair in 1 input
        """
        if isinstance(test, Task):
            return self._with_inputs_of(test)
        if not isinstance(test, str):
            return self._with_pairs(list(test), held_out)
        if len(held_out):
            raise ValueError("held-out items need a list of test pairs that names them")
        counts = np.bincount(self.forms, self.frequencies)
        chosen = forced_choice.by_rule(counts, _forms(self.inputs, self.overt)[1], test)
        if not chosen.pair_count:
            raise ValueError(f"the test '{test}' finds no contrast in any input")
        return replace(self, test=chosen)

    def _with_inputs_of(self, other: Task) -> Task:
        """They join as inputs that never train. Their test, if they have one, replaces ours."""
        if self.test.held_out or other.test.held_out:
            raise ValueError("a test on another tableau cannot be joined to held-out items")
        places = match_constraints(other.aliases, self.aliases)
        scores = dense(other.scores[places.clip(0)]) * (places >= 0)[:, None]
        taken = {*self.input_names}
        new = {x: f"{x} (test)" if x in taken else x for x in other.input_names}
        overt = (
            *(self.overt or range(len(self.inputs))),
            *(other.overt or range(len(other.inputs))),
        )
        test, before = self.test, self.test.item_count
        if other.test.pair_count:
            right, wrong = (
                s._replace(items=before + s.items) for s in (other.test.right, other.test.wrong)
            )
            test = ForcedChoice(right, wrong, 0, {"other": len(np.unique(other.test.right.blocks))})
        return replace(
            self,
            scores=frozen(side_by_side(self.scores, scores)),
            candidates=self.candidates + other.candidates,
            inputs=(*self.inputs, *map(new.get, other.inputs)),
            overt=overt if self.overt or other.overt else None,
            frequencies=frozen(np.pad(self.frequencies, (0, len(other.candidates)))),
            test=replace(test, item_count=before + other.test.item_count),
        )

    def _with_pairs(self, pairs: list[Sequence[Any]], held_out: Any) -> Task:
        names = Names(self.candidates, self.inputs, self.overt)
        new = dict(held_out) if isinstance(held_out, Mapping) else {}
        leaves = names.mask([] if new else held_out)
        stay, gone = np.flatnonzero(~leaves), np.flatnonzero(leaves)
        if self.hidden and gone.size:
            raise ValueError(
                "with hidden structure, give held-out items as a mapping to their scores"
            )
        extra = {name: self.weights(row, f"held-out item '{name}'") for name, row in new.items()}
        extra |= {self.labels[j]: dense(self.scores[:, [j]])[:, 0] for j in gone}
        if len(extra) < len(gone) or any(name in names.places for name in new):
            raise ValueError("each held-out item needs a name of its own")
        items, weights = names.pairs(pairs, self.forms, [*new])
        # Items are numbered over the candidates that stay, and then over those held out.
        right, wrong = np.argsort([*stay, *gone, *range(len(leaves), len(leaves) + len(new))])[
            items
        ]

        inputs, overt = _picked(self.inputs, stay), self.overt and _picked(self.overt, stay)
        forms, form_inputs = _forms(inputs, overt)
        item = np.concatenate([forms, len(form_inputs) + np.arange(len(extra))])
        return replace(
            self,
            scores=frozen(self.scores[:, stay]),
            candidates=_picked(self.candidates, stay),
            inputs=inputs,
            overt=overt,
            frequencies=frozen(checks.amounts(self.frequencies[stay], "frequencies", len(stay))),
            test=forced_choice.from_pairs(item[right], item[wrong], weights, form_inputs, extra),
        )

    @property
    def tokens(self) -> float:
        """N, the sum of the training frequencies."""
        return float(self.frequencies.sum())

    @property
    def training(self) -> Floats:
        """p⁺, which sums to 1 over the whole tableau."""
        return self.frequencies / self.tokens

    @property
    def observed(self) -> Floats:
        """The share of its input's tokens that each candidate's overt form has; NaN of none."""
        totals = np.bincount(self.input_index, self.frequencies)[self.input_index]
        counts = np.bincount(self.forms, self.frequencies)[self.forms]
        return counts / np.where(totals > 0, totals, np.nan)

    @cached_property
    def input_names(self) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(self.inputs))

    @cached_property
    def input_index(self) -> Ints:
        """Each candidate's place in `input_names`."""
        return frozen(numbered(self.inputs))

    @cached_property
    def forms(self) -> Ints:
        """Each candidate's overt form, numbered across the tableau."""
        return frozen(_forms(self.inputs, self.overt)[0])

    @property
    def hidden(self) -> bool:
        """Whether some overt form has more than one parse."""
        return self.overt is not None and int(self.forms.max()) + 1 < len(self.forms)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """A name for each candidate that also says its input, where there are several."""
        if len(self.input_names) == 1:
            return self.candidates
        return tuple(f"{x} → {y}" for x, y in zip(self.inputs, self.candidates, strict=True))

    @property
    def aliases(self) -> list[tuple[str, ...]]:
        """Each constraint's name, and any short one."""
        return [(name, *self.short_names[i : i + 1]) for i, name in enumerate(self.constraints)]

    @property
    def is_phonotactic(self) -> bool:
        """Whether its candidates are words or stimuli in their own right, with no real inputs."""
        return self.layout in ("words", "stimuli")

    @cached_property
    def cache(self) -> dict[Any, Any]:
        """Where the layers above keep what they compute from this task, for as long as it lives."""
        return {}

    @cached_property
    def _constraint_places(self) -> dict[str, int]:
        uses = Counter(self.short_names)
        short = {name: i for i, name in enumerate(self.short_names) if uses[name] == 1}
        return short | {name: i for i, name in enumerate(self.constraints)}

    def constraint_index(self, name: str) -> int:
        """A constraint's place, from its long or its short name."""
        if name not in self._constraint_places:
            raise checks.unknown(name, self._constraint_places, "constraint")
        return self._constraint_places[name]

    def by_constraint(self, values: Any, what: str, rest: float = 0.0) -> Floats:
        """A mapping from constraint names as an array, with `rest` for those not named."""
        values = dict(values)
        places = [self.constraint_index(name) for name in values]
        if len(set(places)) < len(places):
            twice = self.constraints[Counter(places).most_common(1)[0][0]]
            raise ValueError(f"{what} names the constraint '{twice}' twice")
        array = np.full(len(self.constraints), rest)
        array[places] = checks.numbers(list(values.values()), what)
        return array

    def weights(self, start: Start = None, what: str = "start") -> Floats:
        """`start` as an array: from numbers in order, from names, or zeros."""
        if start is None or is_named(start):
            start = self.by_constraint({} if start is None else start, what)
        array = checks.numbers(start, what, checks.MAX_MAGNITUDE)
        if array.shape != (len(self.constraints),):
            raise ValueError(
                f"{what} needs {len(self.constraints)} weights, one per constraint; "
                f"found shape {array.shape}"
            )
        return array.copy()

    def weight_rows(self, starts: Any) -> Floats:
        """Many starts as an array with one in each row."""
        if isinstance(starts, list | tuple) and any(map(is_named, starts)):
            starts = [self.weights(start) for start in starts]
        elif hasattr(starts, "columns") and is_named(starts):
            columns = np.zeros((len(self.constraints), len(starts)))
            columns[[*map(self.constraint_index, starts)]] = checks.numbers(starts, "starts").T
            starts = columns.T
        array = checks.numbers(starts, "starts", checks.MAX_MAGNITUDE)
        if array.ndim != 2 or array.shape[1] != len(self.constraints):
            raise ValueError(
                f"starts needs a row of {len(self.constraints)} weights for each start; "
                f"found shape {array.shape}"
            )
        return array

    def __repr__(self) -> str:
        return (
            f"Task(inputs={len(self.input_names)}, candidates={len(self.candidates)}, "
            f"constraints={len(self.constraints)}, tokens={self.tokens:g}, "
            f"pairs={self.test.pair_count})"
        )


def is_named(values: Any) -> bool:
    """Whether it is keyed by name: a mapping, or a pandas object with text labels."""
    if isinstance(values, Mapping):
        return True
    return hasattr(values, "keys") and any(isinstance(key, str) for key in values.keys())  # noqa: SIM118


def _picked(labels: tuple[Any, ...], places: Iterable[int]) -> tuple[Any, ...]:
    return labels and tuple(labels[k] for k in places)


def _score_matrix(scores: Any, what: str) -> Array:
    if not is_sparse(scores):
        scores = checks.numbers(scores, what, checks.MAX_MAGNITUDE)
    if scores.ndim != 2 or 0 in scores.shape:
        raise ValueError(f"{what} must be constraints by candidates; found shape {scores.shape}")
    if scores.shape[0] > MAX_CONSTRAINTS or scores.shape[1] > MAX_CANDIDATES:
        raise ValueError(
            f"the limits are {MAX_CONSTRAINTS:,} constraints and {MAX_CANDIDATES:,} candidates; "
            f"found {scores.shape[0]:,} and {scores.shape[1]:,}"
        )
    if not is_sparse(scores):
        return frozen(np.array(scores, order="C"))
    from scipy import sparse

    matrix = sparse.csc_array(scores, dtype=float, copy=True)
    matrix.sum_duplicates()
    checks.numbers(matrix.data, what, checks.MAX_MAGNITUDE)
    return frozen(matrix)


def _labels(labels: Any, what: str, count: int, prefix: str = "") -> tuple[Any, ...]:
    if labels is None:
        return tuple(f"{prefix}{i}" for i in range(count))
    found = tuple(labels.tolist() if hasattr(labels, "tolist") else labels)
    if len(found) != count:
        raise ValueError(f"{what} needs {count} entries to match the scores; found {len(found)}")
    if any(label != label for label in found):
        raise ValueError(f"{what} must not be missing; found NaN")
    return found


def _forms(inputs: Sequence[Any], overt: Sequence[Any] | None) -> tuple[Ints, Ints]:
    """The overt form of each candidate, and the input of each form."""
    index = numbered(inputs)
    if overt is None:
        return np.arange(len(index)), index
    forms = numbered(zip(inputs, overt, strict=True))
    return forms, index[np.unique(forms, return_index=True)[1]]
