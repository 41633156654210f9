"""The default classifier on the standard splits. benchmarks/multilabel.py varies the seed."""

import pytest

import mindmodels as mm


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize(("name", "target"), [("scene", 0.70), ("emotions", 0.68), ("birds", 0.42)])
def test_micro_f1(name, target):
    data = mm.datasets.load_mulan(name)
    model = mm.MultilabelClassifier(random_state=0).fit(data.X_train, data.Y_train)
    assert model.score(data.X_test, data.Y_test) >= target
