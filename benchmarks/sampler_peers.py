"""Effective samples a second, beside NumPyro's NUTS, pscl and MCMCpack. One chain, one thread.

The quantity is a cell's linear predictor, less the mean of its item's cut-points. The effective
size is the median over the same 200 random cells. Times are CPU seconds after warm-up, without
compilation. R's samplers are timed whole, and charged the share of their iterations that they keep.

- Simulated: 400 x 616, five levels, rank 8. NUTS is told the rank and runs in single precision,
  with standard normal scores, N(0, 0.5) loadings, and trees of depth 6 at most. Ours has its
  defaults: 50 features, an unknown rank, and response styles.
- Senate: the cells where `default_rng(0).random(shape) < f` are hidden. The peers have one or two
  dimensions, their default priors, and 1,000 + 4,000 iterations. They keep unanimous roll calls.

Needs the Senate files, and `Rscript` on the path with the packages pscl and MCMCpack.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _results import report
from _sweeps import Stepper, answers, as_study, cell_mean_trace, effective_size, watched_cells
from threadpoolctl import threadpool_limits

import mindmodels as mm

R_SAMPLERS = """
setwd(commandArgs(TRUE)[1]); set.seed(0)
votes <- as.matrix(read.csv("votes.csv", row.names = 1)); cells <- read.csv("cells.csv") + 1
keep <- function(name, seconds, trace) {
  write.csv(cbind(0.8 * sum(seconds[1:2]), trace), paste("trace", name), row.names = FALSE)
}
calls <- pscl::rollcall(votes)
for (d in 1:2) {
  seconds <- system.time(fit <- pscl::ideal(calls, d = d, maxiter = 5000, burnin = 1000, thin = 1,
    store.item = TRUE, dropList = list(codes = "notInLegis")))
  trace <- -fit$beta[, cells$item, d + 1]
  for (k in 1:d) trace <- trace + fit$x[, cells$person, k] * fit$beta[, cells$item, k]
  keep(paste0("pscl ideal, d = ", d), seconds, trace)
}
seconds <- system.time(fit <- MCMCpack::MCMCirt1d(votes, burnin = 1000, mcmc = 4000,
  store.item = TRUE, drop.constant.items = FALSE))
column <- function(part, names) fit[, paste0(part, ".", names)]
items <- colnames(votes)[cells$item]
keep("MCMCpack MCMCirt1d", seconds,
  column("theta", rownames(votes)[cells$person]) * column("beta", items) - column("alpha", items))
"""


def ours(study, cells):
    stepper = Stepper(study, 500, use_wording=False)
    start = time.process_time()
    trace = cell_mean_trace(stepper, cells, 4000)
    return "mindmodels", time.process_time() - start, trace


def nuts(levels, cells):
    import jax
    import jax.numpy as jnp
    import numpyro
    from jax.scipy.special import ndtr
    from numpyro.distributions import Normal
    from numpyro.infer import MCMC, NUTS, init_to_median

    (n_people, n_items), (people, items) = levels.shape, cells

    def model():
        scores = numpyro.sample("scores", Normal(), sample_shape=(n_people, 8))
        loadings = numpyro.sample("loadings", Normal(0, 0.5), sample_shape=(n_items, 8))
        first = numpyro.sample("first", Normal(-1.5, 2), sample_shape=(n_items, 1))
        gaps = jnp.exp(numpyro.sample("log_gaps", Normal(), sample_shape=(n_items, 3)))
        cuts, means = jnp.hstack([first, gaps]).cumsum(axis=1), scores @ loadings.T
        padded = jnp.pad(cuts, ((0, 0), (1, 1)), constant_values=(-30, 30))
        # Products with indicators, because the gradient of a look-up is slow.
        lower, upper = (
            sum((levels == h) * padded[:, h + side] for h in range(5)) - means for side in (0, 1)
        )
        numpyro.factor("answers", jnp.log(ndtr(upper) - ndtr(lower) + 1e-12).sum())
        numpyro.deterministic("cells", means[people, items] - cuts.mean(axis=1)[items])

    kernel = NUTS(model, max_tree_depth=6, init_strategy=init_to_median)
    sampler = MCMC(kernel, num_warmup=150, num_samples=1, progress_bar=False)
    sampler.warmup(jax.random.key(0))
    step = jax.jit(lambda state: kernel.sample(state, (), {}))
    state = jax.block_until_ready(step(sampler.post_warmup_state))
    read = kernel.postprocess_fn((), {})
    start, states = time.process_time(), []
    for _ in range(200):
        state = jax.block_until_ready(step(state))
        states.append(state.z)
    return "NumPyro NUTS", time.process_time() - start, np.array([read(z)["cells"] for z in states])


def in_r(votes, cells):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        votes.add_prefix("vote").to_csv(folder / "votes.csv", na_rep="NA")
        pd.DataFrame({"person": cells[0], "item": cells[1]}).to_csv(
            folder / "cells.csv", index=False
        )
        (folder / "run.R").write_text(R_SAMPLERS)
        subprocess.run(["Rscript", folder / "run.R", folder], check=True, stdout=subprocess.DEVNULL)
        for path in sorted(folder.glob("trace *")):
            table = pd.read_csv(path).to_numpy()
            yield path.name.removeprefix("trace "), table[0, 0], table[:, 1:]


def compared(data, runs):
    rows = [(data, name, len(trace), effective_size(trace), spent) for name, spent, trace in runs]
    table = pd.DataFrame(rows, columns=["data", "sampler", "draws", "ess", "seconds"])
    rate = table["ess"] / table["seconds"]
    return table.assign(ess_per_second=rate, ours_over_this=rate[0] / rate)


if __name__ == "__main__":
    threadpool_limits(1)
    if hasattr(os, "sched_setaffinity"):  # JAX takes every core that it may
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    senate, tables = mm.datasets.load_senate110().study, []
    cells = watched_cells(senate.data.shape)
    for fraction in (0.4, 0.7):
        votes = senate.data.mask(np.random.default_rng(0).random(senate.data.shape) < fraction)
        runs = [ours(senate.with_data(votes), cells), *in_r(votes, cells)]
        tables.append(compared(f"senate110, {fraction:.0%} hidden", runs))
    frame, cells = answers(400, 616), watched_cells((400, 616))
    runs = [ours(as_study(frame), cells), nuts(frame.to_numpy(), cells)]
    report("sampler_peers", pd.concat([compared("400 x 616, rank 8", runs), *tables]), 1)
