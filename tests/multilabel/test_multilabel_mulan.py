"""The default classifier on the standard splits. benchmarks/multilabel.py varies the seed."""

import pytest

import mindmodels as mm

# The mean and the range of micro-F1 over the benchmark's ten seeds, and the best that Koyejo and
# colleagues (2015) published. The seed moves the folds, and so the penalties and the threshold.
EXPECTED = {
    "scene": (0.707, 0.005, 0.6847),
    "emotions": (0.680, 0.024, 0.6554),
    "birds": (0.432, 0.023, 0.4088),
}


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize("name", EXPECTED)
def test_micro_f1(name):
    mean, spread, published = EXPECTED[name]
    data = mm.datasets.load_mulan(name)
    model = mm.MultilabelClassifier(random_state=0).fit(data.X_train, data.Y_train)
    score = model.score(data.X_test, data.Y_test)
    # The range of ten normal draws is about three standard deviations.
    assert score == pytest.approx(mean, abs=spread) and score > published
