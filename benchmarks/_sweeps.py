"""What the timings of the sampler share: studies, and a chain that can be stepped."""

import time

import numpy as np
import pandas as pd
from _tables import questionnaire
from arviz_stats.base import array_stats

import mindmodels as mm
from mindmodels.analysis._baselines import model_forecast
from mindmodels.analysis._held_out import cell_scores, hide_cells
from mindmodels.joint._fitting import start
from mindmodels.sampler._chains import advance
from mindmodels.sampler._plan import Plan
from mindmodels.sampler._steps import Sweep


def hidden_cells(name):
    """That study with a fifth of its cells hidden (the Senate: two fifths), and those cells."""
    fraction = 0.4 if name == "senate110" else 0.2
    return hide_cells(questionnaire(name), fraction, np.random.default_rng(0))


def held_out_scores(model, train, hidden):
    return cell_scores(model_forecast(model, None, list(hidden)), hidden, train)


def log_loss(model, train, hidden):
    return held_out_scores(model, train, hidden)["log_loss"]


def answers(n_people, n_items, rank=8, n_measures=0):
    """Five-level items, then real measures. At any rank, signal and noise are about equal."""
    rng = np.random.default_rng(1)
    scores = rng.standard_normal((n_people, rank))
    loadings = rng.standard_normal((rank, n_items + n_measures)) * 0.35 * np.sqrt(8 / rank)
    items, measures = np.empty((n_people, n_items), np.int8), np.empty((n_people, n_measures))
    for first in range(0, n_people, 10_000):
        rows = slice(first, first + 10_000)
        latent = rng.normal(scores[rows] @ loadings)
        items[rows] = np.digitize(latent[:, :n_items], [-1.5, -0.5, 0.5, 1.5])
        measures[rows] = latent[:, n_items:]
    return pd.DataFrame(items).add_prefix("item_").join(pd.DataFrame(measures).add_prefix("real_"))


def as_study(frame, wording=False):
    """With wording, items get eight words each on average, and fall into 18 questionnaires."""
    items = [name for name in frame if name.startswith("item_")]
    described = {"levels": dict.fromkeys(items, range(5))}
    if wording:
        texts = mm.ftm.simulate_texts(
            len(items), n_questionnaires=18, mean_length=8, random_state=0
        )
        described["wording"] = dict(zip(items, texts.texts, strict=True))
        described["questionnaires"] = dict(zip(items, texts.questionnaires, strict=True))
    return mm.Study(frame, **described)


class Stepper:
    """One chain of the default model, past its warm-up."""

    def __init__(self, study, n_warmup, **options):
        options = mm.JointModel(n_chains=1, random_state=0).set_params(**options).get_params()
        run, _, self.data = start(study, options)
        self.chain = run.chains[0]
        self.work = Sweep(self.chain.state, self.data, run.empty.documents, self.chain.rng)
        self.plan = Plan(n_warmup, n_draws=0, thin=10**9, allowance=0, n_adapting=n_warmup)
        self.sweep(n_warmup)

    def sweep(self, count=1, blocks=map):
        self.work.map_blocks = blocks
        for _ in range(count):
            advance(self.chain, self.work, self.plan)

    @property
    def rank(self):
        return len(self.chain.state.columns["items"].core.weights)


def seconds(work, *arguments, clock=time.process_time):
    begin = clock()
    work(*arguments)
    return clock() - begin


def taking_turns(works, rounds, clock=time.process_time):
    """Seconds for each piece of work, round by round, so that all feel the same machine."""
    return pd.DataFrame(
        [{k: seconds(work, clock=clock) for k, work in works.items()} for _ in range(rounds)]
    )


def watched_cells(shape):
    rng = np.random.default_rng(0)
    return rng.integers(shape[0], size=200), rng.integers(shape[1], size=200)


def cell_mean_trace(stepper, cells, n_sweeps):
    """Sweeps x cells: the mean of the hidden variable, less the mean of the item's cut-points."""
    people, items = np.argsort(stepper.data.order)[cells[0]], cells[1]
    state, trace = stepper.chain.state, np.empty((n_sweeps, len(items)))
    for row in trace:
        stepper.sweep()
        row[:] = np.vecdot(state.factors.weights[items], state.factors.regressors.T[people])
        row -= state.link.cuts[items, 1:-1].mean(axis=1)
    return trace


def effective_size(trace):
    """The median over cells, by Geyer's initial monotone sequence."""
    return np.median(array_stats.ess(trace[None], chain_axis=0, draw_axis=1, method="mean"))
