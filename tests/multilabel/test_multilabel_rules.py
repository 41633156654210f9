"""Each decision rule against brute force, for the standard metrics and for random ones."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as sk

from mindmodels import multilabel as ml
from mindmodels.multilabel import Metric

pytestmark = pytest.mark.filterwarnings("ignore:Maximising")

AVERAGES = ("micro", "macro", "samples")
NAMES = ("accuracy", "hamming", "f1", "f2", "f0.5", "jaccard", "precision", "recall", "specificity")
STANDARD = [
    *(Metric.named(name, zero_division=value) for name in NAMES for value in (0, 1)),
    Metric.weighted_accuracy(0.8),
    Metric.costs(fp=1, fn=5),
]
seeds = st.integers(0, 2**32 - 1)


def metrics_to_try(rng):
    """A few standard metrics and a few random ones, of which some flip and one can give 0/0."""
    random = [Metric(rng.normal(size=4), rng.random(4) + 0.01) for _ in range(2)]
    integers = Metric(rng.integers(-2, 3, 4), rng.integers(1, 3, 4))
    no_tn = Metric([*rng.normal(size=3), 0], [*rng.random(3), 0], zero_division=rng.normal())
    return [*rng.choice(STANDARD, 4, replace=False), *random, integers, no_tn]


def chances(rng, shape):
    """Probabilities, half the time with ties and certainties."""
    return rng.random(shape) if rng.random() < 0.5 else rng.integers(0, 5, shape) / 4


def naive(metric, truth, answers, weights=1.0):
    """The metric along the last axis. Truth may be fractional or NaN."""
    counts = [
        np.nansum(weights * is_class * says, axis=-1)
        for says in (answers, 1 - answers)
        for is_class in (truth, 1 - truth)
    ]
    above = sum(a * count for a, count in zip(metric.numerator, counts, strict=True))
    below = sum(b * count for b, count in zip(metric.denominator, counts, strict=True))
    return np.where(below > 0, above / np.where(below > 0, below, 1), metric.zero_division)


def all_answers(n_cells):
    return np.array(list(product((0, 1), repeat=n_cells)))


def cuts(scores, greater):
    """Every answer that a threshold can give."""
    signed = scores if greater else -scores
    return np.array([signed > cut for cut in [-np.inf, *np.unique(signed)]], dtype=int)


@pytest.mark.parametrize("average", AVERAGES)
@pytest.mark.parametrize("zero_division", (0, 1))
def test_metrics_agree_with_scikit_learn(average, zero_division):
    rng = np.random.default_rng(0)
    truth, predicted = rng.random((2, 30, 4)) < [0.3, 0.3, 0.1, 0.0]
    options = {"average": average, "sample_weight": rng.random(30)}
    for name, function, extra in [
        ("f1", sk.f1_score, {}),
        ("f0.5", sk.fbeta_score, {"beta": 0.5}),
        ("jaccard", sk.jaccard_score, {}),
        ("precision", sk.precision_score, {}),
        ("recall", sk.recall_score, {}),
    ]:
        ours = Metric.named(name, zero_division=zero_division)(truth, predicted, **options)
        theirs = function(truth, predicted, zero_division=zero_division, **options, **extra)
        assert ours == pytest.approx(theirs)
    loss = sk.hamming_loss(truth, predicted, sample_weight=options["sample_weight"])
    assert Metric.named("hamming")(truth, predicted, **options) == pytest.approx(1 - loss)


def test_accuracies_and_costs_agree_with_scikit_learn():
    truth, predicted = np.random.default_rng(0).random((2, 50)) < 0.3
    for weight in (0.5, 0.8):
        by_class = np.where(truth, weight, 1 - weight)
        theirs = sk.accuracy_score(truth, predicted, sample_weight=by_class)
        assert Metric.weighted_accuracy(weight)(truth, predicted) == pytest.approx(theirs)
    balanced = Metric.weighted_accuracy(1 - truth.mean())(truth, predicted)
    assert balanced == pytest.approx(sk.balanced_accuracy_score(truth, predicted))
    cost = (sk.confusion_matrix(truth, predicted) * [[0, 1], [5, 0]]).sum() / 50
    assert Metric.costs(fp=1, fn=5)(truth, predicted) == pytest.approx(-cost)
    assert Metric({"constant": 1, "fp": -1, "fn": -1}).numerator == (1, 0, 0, 1)


@settings(max_examples=25)
@given(seeds, st.booleans(), st.booleans())
def test_best_threshold_beats_every_threshold(seed, weighted, gaps):
    rng = np.random.default_rng(seed)
    shape = n, m = rng.integers(1, 7), rng.integers(1, 4)
    truth, scores = (rng.random(shape) < rng.random()) * 1.0, chances(rng, shape) - 0.5
    weights = np.r_[0.3, rng.random(n - 1) * rng.integers(0, 3, n - 1)] if weighted else np.ones(n)
    truth[1:][gaps & (rng.random((n - 1, m)) < 0.3)] = np.nan
    row_weights = weights * ~np.isnan(truth).all(axis=1)
    for metric, average in product(metrics_to_try(rng), AVERAGES):
        options = {"average": average, "sample_weight": weights if weighted else None}
        rule = ml.best_threshold(truth, scores, metric=metric, **options)
        if average == "micro":
            answers = cuts(scores.ravel(), rule.greater)
            best = naive(metric, truth.ravel(), answers, weights.repeat(m)).max()
        elif average == "macro":
            columns = zip(truth.T, scores.T, rule.greater, strict=True)
            best = np.mean([naive(metric, y, cuts(s, g), weights).max() for y, s, g in columns])
        else:
            by_row = naive(metric, truth, cuts(scores, rule.greater))
            best = np.average(by_row, axis=1, weights=row_weights).max()
        assert rule.utility == pytest.approx(best)
        assert metric(truth, rule.predict(scores), **options) == pytest.approx(best)


@given(seeds)
def test_thresholds_beat_all_rules_of_any_form(seed):
    """With true probabilities for scores, the direction and the cut must both be right."""
    rng = np.random.default_rng(seed)
    p, weights = chances(rng, (4, 2)), rng.random(4) + 0.1
    # Each row twice, with its labels present and absent, weighted by how likely that is.
    truth, split = np.repeat([1, 0], 8), np.r_[p.ravel(), 1 - p.ravel()]
    for metric in metrics_to_try(rng):
        best = naive(metric, p.ravel(), all_answers(8), weights.repeat(2)).max()
        rule = ml.calibrated_threshold(p, metric=metric, sample_weight=weights)
        earned = naive(metric, p.ravel(), rule.predict(p).ravel(), weights.repeat(2))
        cell_weights = split * np.tile(weights.repeat(2), 2)
        tuned = ml.best_threshold(
            truth, np.tile(p.ravel(), 2), metric=metric, sample_weight=cell_weights
        )
        assert [rule.utility, earned, tuned.utility] == pytest.approx([best] * 3)
        macro = ml.calibrated_threshold(p, metric=metric, average="macro")
        best = np.mean([naive(metric, column, all_answers(4)).max() for column in p.T])
        earned = naive(metric, p.T, macro.predict(p).T).mean()
        assert [macro.utility, earned] == pytest.approx([best] * 2)


@pytest.mark.parametrize("average", AVERAGES)
def test_every_point_of_the_curve_is_earned(average):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=(12, 1))
    # Neighbouring floats, and numbers whose sum overflows.
    scores = rng.choice([1.0, np.nextafter(1, 2), np.nextafter(1, 0), 1.7e308, 1.6e308], (12, 1))
    for metric in (Metric.named("f1"), Metric({"fp": 1, "fn": 1})):
        rule = ml.best_threshold(truth, scores, metric=metric, average=average)
        assert len(rule.curve) == len(np.unique(scores)) + 1
        for threshold, utility in rule.curve[["threshold", "utility"]].to_numpy():
            answer = scores > threshold if np.all(rule.greater) else scores < threshold
            assert metric(truth, answer, average=average) == pytest.approx(utility)


@settings(max_examples=15)
@given(seeds)
def test_skipping_stretches_never_misses_the_optimum(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=2000).round(rng.integers(0, 5))
    truth = rng.random(2000) < np.sin(rng.integers(1, 9) * scores) ** 2  # many local optima
    for metric in metrics_to_try(rng):
        rule = ml.best_threshold(truth, scores, metric=metric)
        curve = rule.curve
        assert [rule.threshold, rule.utility] == curve.loc[curve.utility.idxmax()].tolist()


def test_backward_scores_do_not_flip_f1():
    rule = ml.best_threshold([1, 1, 0, 0], [0.1, 0.2, 0.8, 0.9])
    assert rule.greater and rule.utility == pytest.approx(2 / 3)


@given(seeds, st.sampled_from([0.5, 1.0, 1.7]), st.sampled_from([0.0, 1.0]))
def test_row_decisions_beat_every_answer(seed, beta, zero_division):
    rng = np.random.default_rng(seed)
    m = rng.integers(1, 7)
    metric, answers = Metric.f_beta(beta, zero_division=zero_division), all_answers(m)
    payoff = naive(metric, answers, answers[:, None])  # answers x outcomes
    p = chances(rng, (3, m))
    independent = np.where(answers, p[:, None], 1 - p[:, None]).prod(axis=2)
    outcomes = rng.choice(len(answers), (15, 3), p=rng.dirichlet(np.full(len(answers), 0.2)))
    joint = np.array([np.bincount(row, minlength=len(answers)) / 15 for row in outcomes.T])
    for posterior, distribution in ((p, independent), (answers[outcomes], joint)):
        decision = ml.f_beta_decision(posterior, beta=beta, zero_division=zero_division)
        expected = distribution @ payoff.T
        position = decision.action @ 2 ** np.arange(m)[::-1]
        assert decision.utility == pytest.approx(expected.max(axis=1))
        assert expected[np.arange(3), position] == pytest.approx(expected.max(axis=1))


def test_row_decisions_stay_accurate_with_many_labels():
    p = np.random.default_rng(0).choice([1e-9, 0.01, 0.3, 0.5, 0.51, 1.0], 600)
    decision = ml.f_beta_decision(p)
    hits, others = np.ones(1), np.ones(1)
    for chance in p[decision.action == 1]:
        hits = np.convolve(hits, [1 - chance, chance])
    for chance in p[decision.action == 0]:
        others = np.convolve(others, [1 - chance, chance])
    a, b = np.ogrid[: len(hits), : len(others)]
    exact = hits @ (2 * a / (a + b + decision.action.sum())) @ others
    assert decision.utility == pytest.approx(exact, rel=1e-10)


@settings(max_examples=30)
@given(seeds, st.sampled_from([1, 3]))
def test_hierarchy_decision_beats_every_allowed_answer(seed, most_parents):
    rng = np.random.default_rng(seed)
    p, names = chances(rng, (2, 5)), rng.permutation(5)
    parents = {
        names[k]: list(rng.choice(names[:k], rng.integers(most_parents + 1))) for k in range(1, 5)
    }

    def allowed(answers):
        edges = [answers[..., c] <= answers[..., up] for c in parents for up in parents[c]]
        return np.all([np.ones(answers.shape[:-1]), *edges], axis=0).all(axis=-1)

    answers = all_answers(10)
    answers = answers[allowed(answers.reshape(-1, 2, 5))]
    for metric in metrics_to_try(rng):
        decision = ml.hierarchy_decision(p, parents, metric=metric)
        earned = naive(metric, p.ravel(), decision.action.ravel())
        assert allowed(decision.action)
        best = naive(metric, p.ravel(), answers).max()
        assert [decision.utility, earned] == pytest.approx([best] * 2)


PAIRS = tuple(np.transpose(list(combinations(range(5), 2))))
ASSIGNMENTS = np.array(list(product(range(5), repeat=5)))
PARTITIONS = np.unique(ASSIGNMENTS[:, PAIRS[0]] == ASSIGNMENTS[:, PAIRS[1]], axis=0) * 1


@settings(max_examples=20)
@given(seeds)
def test_coclustering_against_all_pairs_and_all_partitions(seed):
    rng = np.random.default_rng(seed)
    draws = rng.integers(-1, rng.integers(1, 4), (7, 5))
    together = ml.coclustering_probabilities(draws)
    p = np.array(
        [
            np.mean((draws[:, i] == draws[:, j]) & (draws[:, i] >= 0))
            for i, j in zip(*PAIRS, strict=True)
        ]
    )
    assert together[PAIRS] == pytest.approx(p)
    for metric in metrics_to_try(rng):
        found = ml.coclustering_decision(together, metric=metric)
        best = naive(metric, p, all_answers(10)).max()
        assert [found.utility, naive(metric, p, found.pairs[PAIRS] * 1)] == pytest.approx(
            [best] * 2
        )
        earned = naive(metric, p, (found.clusters[PAIRS[0]] == found.clusters[PAIRS[1]]) * 1)
        assert found.clusters_utility == pytest.approx(earned)
        assert earned == pytest.approx(naive(metric, p, PARTITIONS).max())


def test_larger_partitions_cannot_be_improved_by_moving_one_item():
    rng = np.random.default_rng(0)
    together = ml.coclustering_probabilities(rng.integers(3, size=(6, 16)))
    found, upper = ml.coclustering_decision(together), np.triu_indices(16, 1)
    assert found.clusters_utility < found.utility  # so the search was needed
    for item, cluster in product(range(16), repeat=2):
        moved = np.where(np.arange(16) == item, cluster, found.clusters)
        pairs = (moved == moved[:, None])[upper] * 1
        assert naive(Metric.named("f1"), together[upper], pairs) <= found.clusters_utility + 1e-12


def test_best_action_finds_means_in_any_units():
    draws = pd.DataFrame(np.random.default_rng(0).gamma(2, size=(50, 2)) * 1e-6, columns=["a", "b"])
    weights = np.arange(50.0)
    found = ml.best_action(
        draws, lambda t, a: -((t.to_numpy() - a) ** 2).sum(axis=1), weights=weights, vectorized=True
    )
    assert found.action.index.tolist() == ["a", "b"]
    np.testing.assert_allclose(found.action, np.average(draws, axis=0, weights=weights), rtol=1e-4)


def test_frames_are_matched_by_name():
    rng = np.random.default_rng(0)
    scores = pd.DataFrame(rng.random((40, 3)) * [1, 10, 100], range(100, 140), list("abc"))
    truth = (scores / scores.max() > rng.random((40, 3))).astype("boolean")
    truth.iloc[0, 0] = pd.NA
    plain = ml.best_threshold(truth.astype(float).to_numpy(), scores.to_numpy(), average="macro")
    rule = ml.best_threshold(truth, scores[list("cab")], average="macro")
    assert np.array_equal(rule.threshold, plain.threshold)
    predicted = rule.predict(scores[list("bca")])
    assert predicted.index.equals(scores.index) and list(predicted) == list("bca")
    assert np.array_equal(predicted[list("abc")], plain.predict(scores.to_numpy()))
    assert rule.curve.groupby("label").utility.max().mean() == pytest.approx(rule.utility)
    dense = truth.fillna(False).to_numpy(int)
    from_sparse = ml.best_threshold(sparse.csr_array(dense), scores.astype("float32"))
    assert from_sparse.utility == ml.best_threshold(dense, scores).utility


@pytest.mark.parametrize("metric", ["recall", "precision", "specificity", Metric.costs(fp=0, fn=1)])
def test_degenerate_optimum_warns(metric):
    with pytest.warns(UserWarning, match="degenerate"):
        ml.best_threshold([0, 1], [0.2, 0.7], metric=metric)
    with pytest.warns(UserWarning, match="degenerate"):
        ml.calibrated_threshold([0.2, 0.7], metric=metric)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("metric", ["f1", "f2", "jaccard", "hamming", Metric.costs(fp=1, fn=9)])
def test_sound_metrics_do_not_warn(metric):
    assert ml.best_threshold([0, 1], [0.2, 0.7], metric=metric).predict([0, 1]).tolist() == [0, 1]


Y, S = [[0, 1], [1, 0]], [[0.2, 0.7], [0.6, 0.1]]
FRAME = pd.DataFrame(Y, columns=["a", "b"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ml.best_threshold(Y, [[np.nan, 1], [0, 1]]), "NaN.*row 0, column 0.*Drop"),
        (lambda: ml.best_threshold(Y, [[np.inf, 1], [0, 1]]), "infinite.*clip"),
        (lambda: ml.best_threshold([0, 1], S), r"shape \(2, 1\).*\(2, 2\).*\[:, 1\]"),
        (lambda: ml.best_threshold([1, 2], [0, 1]), "not binary.*Recode"),
        (lambda: ml.best_threshold([-1, 1], [0, 1]), "not binary.*Recode"),
        (lambda: ml.best_threshold(["yes", "no"], [0, 1]), "numbers.*Recode"),
        (lambda: ml.best_threshold([], []), "a row for each case"),
        (lambda: ml.best_threshold(Y, S, metric="roc_auc"), "ranking metric.*'f1'"),
        (lambda: ml.best_threshold(Y, S, metric=sk.average_precision_score), "ranking metric"),
        (lambda: ml.best_threshold(Y, S, metric="f1_micro"), "separate option"),
        (lambda: ml.best_threshold(Y, S, average="weighted"), "average must be"),
        (lambda: ml.best_threshold(Y, S, sample_weight=[1, -1]), "not negative"),
        (lambda: ml.best_threshold([np.nan], [1]), "calibrated_threshold"),
        (lambda: ml.best_threshold([[np.nan, 1]], [[0, 1]], average="macro"), r"\[0\] are missing"),
        (lambda: ml.best_threshold(FRAME, FRAME[::-1]), "different orders"),
        (lambda: ml.best_threshold(FRAME, FRAME.rename(columns={"a": "c"})), "same columns"),
        (lambda: ml.best_threshold(Y, S, average="macro").predict([1, 2]), "each of 2 labels"),
        (lambda: ml.calibrated_threshold([0.5, 1.5]), "between 0 and 1"),
        (lambda: ml.calibrated_threshold(S, average="samples"), "f_beta_decision"),
        (lambda: ml.f_beta_decision(S, beta=0), "beta must"),
        (lambda: ml.f_beta_decision([FRAME, FRAME[["b", "a"]]]), "same order"),
        (lambda: ml.hierarchy_decision(S, {0: 1, 1: 0}), "cycle"),
        (lambda: ml.hierarchy_decision(FRAME, {"a": "z"}), r"names \['z'\]"),
        (lambda: ml.coclustering_decision(S), "symmetric"),
        (lambda: Metric({"tp": 1}, {"fp": 1}), "infinite"),
        (lambda: Metric({"hits": 1}), "hits"),
        (lambda: ml.best_action([0.0, 1.0], lambda t, a: abs(t - a)), "negate it"),
        (lambda: ml.best_action([np.nan], lambda t, a: t, [0]), "NaN"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_errors_say_what_to_do(call, message):
    with pytest.raises(ValueError, match=message):
        call()
