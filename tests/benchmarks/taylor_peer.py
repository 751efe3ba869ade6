"""The outside tool to beat: heyoka's Taylor integrator in SIMD batch mode, on one-input tasks.

*Plain* integrates the weights to t = 100 with an event on the acceleration. *Tuned* is also given
reduced coordinates (the harmonies, up to a constant) and the certificate at t = 4 and 16.
"""

import heyoka as hy
import numpy as np

HORIZON = 100.0


def combine(coefficients, terms):
    kept = [float(c) * x for c, x in zip(coefficients, terms, strict=True) if abs(c) > 1e-13]
    return hy.sum(kept) if kept else hy.expression(0.0)


class Heyoka:
    def __init__(self, task, *, tuned, tolerance, batch, events=True):
        self.C, self.target, self.tuned, self.batch = task.scores, task.training, tuned, batch
        contrast = task.test.positive - task.test.negative
        self.d = self.C @ contrast
        # Harmonies are taken relative to the last candidate, which saves a variable and an exp.
        self.relative = (self.C[:, :-1] - self.C[:, -1:]).T
        y = [hy.expression(f"y{i}") for i in range(len(self.relative if tuned else self.C))]
        harmonies = y if tuned else [combine(row, y) for row in self.relative]
        odds = [*map(hy.exp, harmonies), hy.expression(1.0)]
        share = 1.0 / hy.sum(odds)
        p = [x * share for x in odds]
        errors = [float(a) - b for a, b in zip(self.target, p, strict=True)]
        field = [combine(row, errors) for row in (self.relative @ self.C if tuned else self.C)]
        fitness = field if tuned else [combine(row, field) for row in self.relative]
        pull = self.relative @ self.d
        moving = [a * b for a, b in zip(p[:-1], fitness, strict=True)]
        acceleration = combine(pull, p[:-1]) * hy.sum(moving) - combine(pull, moving)
        seen = self.seen = []

        def record(solver, time, _sign, lane):
            solver.update_d_output(time)
            seen.append((lane, time, solver.d_output[:, lane].copy()))

        falling = hy.nt_event_batch(acceleration, record, direction=hy.event_direction.negative)
        self.solver = hy.taylor_adaptive_batch(
            list(zip(y, field, strict=True)),
            np.zeros((len(y), batch)),
            tol=tolerance,
            nt_events=[falling] if events else [],
            compact_mode=len(self.target) > 8,
            fast_math=True,
        )

    def velocities(self, states):
        harmonies = states if self.tuned else states @ self.relative.T
        odds = np.exp(np.pad(harmonies, ((0, 0), (0, 1))))
        return (self.target - odds / odds.sum(1, keepdims=True)) @ self.C.T

    def advance(self, states, duration):
        """The states after `duration`, and the rows and states of the events on the way."""
        padded = np.resize(states, (-(-len(states) // self.batch) * self.batch, states.shape[1]))
        solver, state, rows, events = self.solver, self.solver.state, [], []
        for first in range(0, len(padded), self.batch):
            block = padded[first : first + self.batch].T
            state[:] = block
            solver.set_time(0.0)
            solver.propagate_until(duration)
            block[:] = state
            for lane, _, where in self.seen:
                if first + lane < len(states):
                    rows.append(first + lane)
                    events.append(where)
            self.seen.clear()
        return padded[: len(states)], rows, np.reshape(events, (-1, states.shape[1]))

    def states(self, starts):
        return starts @ self.relative.T if self.tuned else starts

    def peak_rates(self, starts):
        states, live = self.states(starts), np.arange(len(starts))
        best = np.maximum(self.velocities(states) @ self.d, 0)
        for duration in np.diff([0, 4, 16, HORIZON] if self.tuned else [0, HORIZON]):
            states, rows, events = self.advance(states, duration)
            np.maximum.at(best, live[rows], self.velocities(events) @ self.d)
            speeds = np.linalg.norm(self.velocities(states), axis=1)
            still_open = np.linalg.norm(self.d) * speeds > best[live]
            states, live = states[still_open], live[still_open]
        return best

    def final_harmonies(self, starts):
        states = self.advance(self.states(starts), HORIZON)[0]
        return states if self.tuned else states @ self.relative.T

    def log_odds_curves(self, starts, times):
        """By `propagate_grid`. The starts must fill whole batches."""
        states, grid = self.states(starts), np.repeat(times[:, None], self.batch, axis=1)
        d = np.linalg.lstsq(self.relative.T, self.d)[0] if self.tuned else self.d
        solver, state, curves = self.solver, self.solver.state, np.empty((len(starts), len(times)))
        for first in range(0, len(states), self.batch):
            state[:] = states[first : first + self.batch].T
            solver.set_time(0.0)
            curves[first : first + self.batch] = (d @ solver.propagate_grid(grid)[1]).T
        return curves
