"""The default classifier on the standard splits. benchmarks/multilabel.py varies the seed."""

import pytest

import mindmodels as mm


# One seed can only test what every seed reaches. Each floor lies below the lowest score in the
# benchmark, and above the best that Koyejo and colleagues (2015) published for that data set.
@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize(("name", "floor"), [("scene", 0.70), ("emotions", 0.66), ("birds", 0.41)])
def test_micro_f1(name, floor):
    data = mm.datasets.load_mulan(name)
    model = mm.MultilabelClassifier(random_state=0).fit(data.X_train, data.Y_train)
    assert model.score(data.X_test, data.Y_test) >= floor
