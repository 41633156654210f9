"""Held-out perplexity on the wording of the 591 self-report items of the cnp study.

All models get the same tokens, from the package's default cleaning and vectoriser, and the same
five folds. There are three ways to hold words out:

- words: a fifth of the tokens is hidden, and predicted from what is left of each text. The
  vocabulary is that of all the items, and every hidden token is scored.
- seen words: the same, but the vocabulary is the training fold's, and hidden tokens outside it
  (over a quarter) are not scored. This rewards a model for keeping no probability for new words.
- texts: a fifth of the texts is hidden, and each half of a text's words (about two words) is
  predicted from the other half. The vocabulary is the training fold's.

A word's probability is the topic shares times the topics, averaged over 4 chains of 50 draws
(500 sweeps of warm-up, then every tenth). Perplexity is pooled over the folds; `ratio` divides it
by the unigram model's, and its standard error is over folds.

The focused topic model runs with its defaults, with and without the questionnaire labels. The
others are tuned on the first fold's held-out words, which favours them: the smoothing of the
unigram model; that of a unigram model for each questionnaire, which shows what the labels alone
are worth; and the number of topics and eta of tomotopy's LDA, which learns alpha itself and cannot
use the labels.

Needs MINDMODELS_DATA and tomotopy.
"""

import json
import os
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import tomotopy
from sklearn.feature_extraction.text import CountVectorizer
from tqdm import tqdm

from mindmodels import FocusedTopicModel
from mindmodels.ftm._summary import draw_shares, draw_word_probabilities
from mindmodels.ftm._text import learn_vocabulary, make_documents

RESULTS = Path(__file__).parent / "results"
N_FOLDS = 5
HELD_OUT = ("words", "seen words", "texts")
QUESTIONNAIRES = [
    *["asrs", "barratt", "bipolar_ii", "chaphyp", "chapinf", "chapper", "chapphy"],
    *["chapsoc", "dickman", "eysenck", "golden", "hopkins", "mpq", "tci"],
]


def read_items():
    folder, rows = Path(os.environ["MINDMODELS_DATA"]) / "cnp" / "phenotype", []
    for name in QUESTIONNAIRES:
        for entry in json.loads((folder / f"{name}.json").read_text("utf-8")).values():
            if "Levels" in entry and not entry.get("Derivative"):
                rows.append((name, entry["Description"]))
    return pd.DataFrame(rows, columns=["questionnaire", "text"])


@dataclass
class Fold:
    """Frames of tokens, with columns item, questionnaire and word."""

    held_out: str
    train: pd.DataFrame
    test: pd.DataFrame
    vocabulary: list[str]


def make_folds(items, held_out):
    vocabulary = learn_vocabulary(items["text"])
    documents = make_documents(items["text"], vocabulary, np.zeros(len(items)), 1)
    tokens = pd.DataFrame({"item": documents.owners, "word": np.take(vocabulary, documents.words)})
    tokens = tokens.join(items["questionnaire"], on="item")
    units = documents.owners if held_out == "texts" else np.arange(len(tokens))
    numbers = np.random.default_rng(0).permutation(units.max() + 1)[units] % N_FOLDS
    for number in range(N_FOLDS):
        train, test = tokens[numbers != number], tokens[numbers == number]
        known = vocabulary if held_out == "words" else sorted(set(train["word"]))
        yield Fold(held_out, train, test[test["word"].isin(known)], known)


def as_texts(tokens):
    return tokens.groupby("item").agg(text=("word", " ".join), label=("questionnaire", "first"))


def unigram(fold, smoothing):
    counts = fold.train["word"].value_counts().reindex(fold.vocabulary, fill_value=0) + smoothing
    with np.errstate(divide="ignore"):
        return np.log(fold.test["word"].map(counts / counts.sum())).mean()


def unigram_by_questionnaire(fold, strength):
    counts = pd.crosstab(fold.train["questionnaire"], fold.train["word"])
    counts = counts.reindex(columns=fold.vocabulary, fill_value=0)
    counts = counts + strength * (counts.sum() + 1) / (counts.sum() + 1).sum()
    table = counts.div(counts.sum(axis=1), axis=0).stack()
    return np.log(table[pd.MultiIndex.from_frame(fold.test[["questionnaire", "word"]])]).mean()


def focused(fold, labelled):
    # An item with all its words hidden stays in, as an empty text.
    train = as_texts(fold.train)
    if fold.held_out != "texts":
        train = train.combine_first(as_texts(fold.test).assign(text=""))
    vectorizer = CountVectorizer(analyzer=str.split, vocabulary=fold.vocabulary)
    model = FocusedTopicModel(vectorizer=vectorizer, random_state=0, progress=False)
    model.fit(train["text"], questionnaires=train["label"] if labelled else None)
    if fold.held_out == "texts":
        test = as_texts(fold.test)
        return model.score(test["text"], questionnaires=test["label"] if labelled else None)
    rows = train.index.get_indexer(fold.test["item"])
    columns = model.components_.columns.get_indexer(fold.test["word"])
    by_draw = [
        draw_shares(draw, model.documents_)[rows]
        * draw_word_probabilities(draw, model.documents_).T[columns]
        for draw in model.draws_
    ]
    return np.log(np.mean(by_draw, axis=0).sum(axis=1)).mean()


def lda_topics(model, vocabulary_size):
    """Topics over the whole vocabulary. The last column is for any word that tomotopy never saw."""
    sizes = np.array(model.get_count_by_topics())[:, None]
    seen = np.array([model.get_topic_word_dist(k) for k in range(model.k)])
    counts = np.c_[seen * (sizes + seen.shape[1] * model.eta), np.full(model.k, model.eta)]
    return counts / (sizes + vocabulary_size * model.eta)


def lda(fold, n_topics, eta, n_chains=4):
    train = fold.train.groupby("item")["word"].agg(list)
    test = fold.test.assign(half=fold.test.groupby("item").cumcount() % 2)
    halves = test.groupby(["item", "half"])["word"].agg(list)
    if fold.held_out != "texts":
        rows = train.index.get_indexer(test["item"])
    else:
        rows = halves.index.get_indexer(pd.MultiIndex.from_arrays([test["item"], 1 - test["half"]]))
    by_draw = []
    for seed in range(n_chains):
        model = tomotopy.LDAModel(k=n_topics, eta=eta, seed=seed)
        for words in train:
            model.add_doc(words)
        model.train(500, workers=1)
        columns = pd.Index(list(model.used_vocabs)).get_indexer(test["word"])
        for _ in range(50):
            model.train(10, workers=1)
            if fold.held_out != "texts":
                shares = [document.get_topic_dist() for document in model.docs]
            else:
                shares = model.infer([model.make_doc(half) for half in halves], 20, workers=1)[0]
            # Row -1 is for a text with no words to go on: the prior mean.
            shares = np.array([*shares, model.alpha / model.alpha.sum()])
            topics = lda_topics(model, len(fold.vocabulary))
            by_draw.append((shares[rows] * topics.T[columns]).sum(axis=1))
    return np.log(np.mean(by_draw, axis=0)).mean()


def tuned(function, fold, grid, **while_tuning):
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return partial(function, **max(settings, key=lambda s: function(fold, **s, **while_tuning)))


def compare(items, held_out):
    folds = list(make_folds(items, held_out))
    lda_grid = {"n_topics": [5, 15, 50], "eta": [0.01, 0.04, 0.1, 0.25]}
    models = {
        "unigram": tuned(unigram, folds[0], {"smoothing": [0, 0.25, 0.5, 1, 2]}),
        "unigram by questionnaire": tuned(
            unigram_by_questionnaire, folds[0], {"strength": [30, 100, 300, 1000]}
        ),
        "LDA (tomotopy)": tuned(lda, folds[0], lda_grid, n_chains=1),
        "focused, no questionnaires": partial(focused, labelled=False),
        "focused": partial(focused, labelled=True),
    }
    logs = pd.DataFrame(
        [{name: model(fold) for name, model in models.items()} for fold in tqdm(folds, held_out)]
    )
    perplexity = np.exp(-logs.apply(np.average, weights=[len(fold.test) for fold in folds]))
    table = {
        "held_out": held_out,
        "perplexity": perplexity.round(1),
        "ratio": (perplexity / perplexity["unigram"]).round(3),
        "ratio_se": np.exp(logs.rsub(logs["unigram"], axis=0)).sem().round(3),
        "settings": {name: str(model.keywords) for name, model in models.items()},
    }
    return pd.DataFrame(table).rename_axis("model").reset_index()


def describe_topics(items):
    model = FocusedTopicModel(random_state=0).fit(
        items["text"], questionnaires=items["questionnaire"]
    )
    words = model.topics(8).groupby("topic", sort=False)["word"].agg(" ".join).rename("words")
    numbered = items["text"].str.match(r"\d").sum()
    with_digits = sum(any(map(str.isdigit, word)) for word in model.vocabulary_)
    print(
        f"{numbered} of {len(items)} items start with a number; {with_digits} words hold a digit."
    )
    print(f"gamma {model.gamma_:.2f}, eta {model.eta_:.3f}")
    return model.topic_summary_.round(2).join(words, how="inner").reset_index()


if __name__ == "__main__":
    items = read_items()
    tables = {
        "topics_words": describe_topics(items),
        "topics_perplexity": pd.concat([compare(items, unit) for unit in HELD_OUT]),
    }
    for name, table in tables.items():
        print(table.to_string(index=False), end="\n\n")
        table.to_csv(RESULTS / f"{name}.csv", index=False)
