"""FocusedTopicModel as its users meet it."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from mindmodels import FocusedTopicModel
from mindmodels.ftm import simulate_texts
from mindmodels.ftm._text import learn_vocabulary

TRUTH = simulate_texts(60, n_topics=3, random_state=1)
TEXTS = TRUTH.texts.rename(lambda number: f"item{number}")


def quick(n_topics=6, **options):
    short = {"n_warmup": 60, "n_draws": 5, "thin": 2, "n_chains": 2, "random_state": 0}
    return FocusedTopicModel(n_topics, **short | options)


@pytest.fixture(scope="module")
def model():
    return quick().fit(TEXTS, questionnaires=TRUTH.questionnaires)


def test_results_are_labelled_and_normalised(model):
    assert model.shares_.index.equals(TEXTS.index)
    assert np.allclose(model.shares_.sum(axis=1), 1)
    assert np.allclose(model.components_.sum(axis=1), 1)
    assert (model.shares_["questionnaire 2"].iloc[:30] == 0).all()
    for topic, word, probability in model.topics(2).itertuples(index=False):
        assert model.components_.loc[topic].nlargest(2).min() <= probability
        assert model.components_.loc[topic, word] == probability
    for topic, item, text, share in model.top_texts(1).itertuples(index=False):
        assert (text, share) == (TEXTS[item], model.shares_[topic].max())


def test_threads_and_pickling_change_nothing(model):
    other = clone(model).set_params(n_jobs=2).fit(TEXTS, questionnaires=TRUTH.questionnaires)
    assert other.shares_.equals(model.shares_)
    assert pickle.loads(pickle.dumps(other)).transform(TEXTS[:3]).equals(model.transform(TEXTS[:3]))


def test_a_text_does_not_depend_on_its_company(model):
    assert model.transform(TEXTS[:5]).iloc[[3, 1]].equals(model.transform(TEXTS.iloc[[3, 1]]))
    assert model.transform([]).shape == (0, 8)


def test_a_missing_questionnaire_is_inferred(model):
    guess = model.transform(TEXTS)[model.questionnaires_].idxmax(axis=1)
    assert (guess.to_numpy() == TRUTH.questionnaires.to_numpy()).mean() > 0.8


def test_nothing_is_learnt_from_noise():
    """A word that helped to predict itself would bring the perplexity below the 40 words used."""
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(TRUTH.word_probabilities.columns[:40], 5)) for _ in range(400)]
    assert 39 < quick(eta=0.05).fit(texts[:200]).perplexity(texts[200:]) < 70
    assert 39 < quick().fit(texts[:200]).perplexity(texts[200:]) < 44


def test_empty_numbered_and_foreign_texts():
    texts = ["1. Ich bin <b>müde</b>", None, "", "Q2) müde und traurig", np.nan, "3. Я устал"]
    german = CountVectorizer(stop_words=["ich", "bin", "und"])
    model = quick(vectorizer=german, gamma=6, eta=0.25).fit(iter(texts))
    assert model.vocabulary_ == ["müde", "traurig", "устал"]
    assert (model.gamma_, model.eta_) == (6, 0.25)
    assert set(model.top_texts()["item"]) == {0, 3, 5}
    assert np.allclose(model.transform(texts).sum(axis=1), 1)
    assert not hasattr(german, "vocabulary_")


@given(st.lists(st.text("aQé1٣²我म्ि </>&#;._)'", max_size=30), max_size=4))
def test_no_word_holds_a_digit(texts):
    vocabulary = learn_vocabulary([*texts, "12. Worry"])
    assert "worry" in vocabulary
    assert not any(character.isdecimal() for character in "".join(vocabulary))


def test_in_scikit_learn_pipelines():
    pipeline = make_pipeline(quick(), LogisticRegression(C=100))
    assert cross_val_score(pipeline, TEXTS, TRUTH.questionnaires, cv=2).mean() > 0.7
    assert (cross_val_score(quick(), TEXTS, cv=2) < 0).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda _: quick().fit("one text"), TypeError, "list or Series"),
        (lambda _: quick().fit(TEXTS.to_frame()), TypeError, "got DataFrame"),
        (lambda _: quick().fit(["worry", 3]), TypeError, "Text 1 is not a string"),
        (lambda _: quick().fit([["worry", "sleep"]]), TypeError, "Text 0 is not a string"),
        (lambda _: quick().fit(["", "12.", "the"]), ValueError, "no words"),
        (lambda _: quick().fit([]), ValueError, "no words"),
        (lambda _: quick().fit(TEXTS, questionnaires=["a"]), ValueError, "each of the 60"),
        (lambda _: quick(0).fit(TEXTS), ValueError, "n_topics"),
        (lambda _: quick(eta=0).fit(TEXTS), ValueError, "eta"),
        (lambda _: quick(vectorizer="german").fit(TEXTS), TypeError, "CountVectorizer"),
        (lambda _: quick().topics(), NotFittedError, "not fitted"),
        (lambda model: model.topics(0), ValueError, "n_words"),
        (lambda model: model.transform(["a"], questionnaires=["new"]), ValueError, "'new'"),
        (lambda model: model.perplexity(["unheard"]), ValueError, "vocabulary"),
        (lambda _: simulate_texts(features=2), ValueError, "probability"),
    ],
)
def test_bad_input_is_named(model, call, error, message):
    with pytest.raises(error, match=message):
        call(model)


def test_real_topics_hold_no_item_numbers(real_data):
    sidecar = json.loads((real_data / "cnp/phenotype/chapphy.json").read_text("utf-8"))
    texts = pd.Series([entry["Description"] for entry in sidecar.values() if "Levels" in entry])
    assert texts.str.match(r"\d\d").sum() > 40
    # scikit-learn's own pattern keeps numbers, so only the cleaning can have removed them.
    words = quick(vectorizer=CountVectorizer()).fit(texts).vocabulary_
    assert not any(word.isdigit() for word in words)
