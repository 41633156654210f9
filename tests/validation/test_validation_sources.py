"""Studies and surface files, as the regressor, the classifier and CCA take them."""

import nibabel
import numpy as np
import pandas as pd
import pytest
from nibabel import cifti2, gifti
from nilearn.surface import InMemoryMesh, SurfaceImage

import mindmodels as mm

WORDS = ["never", "rarely", "often", "always"]
QUICK = {"method": "forward", "n_sweeps": 200}


@pytest.fixture(scope="module")
def survey():
    """Worded items with gaps and a missing code, a job, a covariate, a score, and a brain."""
    rng = np.random.default_rng(0)
    people = pd.Index([f"sub-{i}" for i in range(400)])
    trait = rng.normal(size=400)
    age = rng.uniform(20, 70, 400)
    levels = np.digitize(trait[:, None] + 0.7 * rng.normal(size=(400, 8)), [-1, 0, 1])
    table = pd.DataFrame(np.array(WORDS)[levels], people).add_prefix("worry")
    table = table.mask(rng.random(table.shape) < 0.2).mask(rng.random(table.shape) < 0.02, "skip")
    table["job"] = rng.choice(["cook", "nurse", "pilot"], 400)
    table["age"] = age
    table["pain"] = trait + age / 10 + (table["job"] == "nurse") + 0.5 * rng.normal(size=400)
    brain = trait[:, None] * (np.arange(20) < 4) + age[:, None] / 10 + rng.normal(size=(400, 20))
    study = mm.Study(
        table,
        types={"age": "covariate", "job": "categorical"},
        levels=dict.fromkeys(table.columns[:8], WORDS),
        missing="skip",
    )
    return table, study, pd.DataFrame(brain, people).add_prefix("region")


def test_a_regression_on_a_study(survey, tmp_path):
    table, study, _ = survey
    model = mm.ProjectionRegressor(**QUICK).fit(study.select(rows=slice(200)), "pain")
    assert list(model.feature_names_in_[-3:]) == ["job=cook", "job=nurse", "job=pilot"]
    new = table[200:].drop(columns="pain")
    mean, sd = model.predict(new, return_std=True)
    errors = table["pain"][200:] - mean
    assert errors.std() < 0.8 and np.std(errors / sd) == pytest.approx(1, abs=0.2)
    assert np.allclose(model.predict(new[:1].iloc[:, ::-1]), mean[:1])
    assert model.score(study.select(rows=slice(200, None)), "pain") > 0.8
    model.save(tmp_path / "model.mm")
    assert np.array_equal(mm.load(tmp_path / "model.mm").predict(new), mean)
    with pytest.warns(UserWarning, match="judge"):
        assert np.isfinite(model.predict(new.assign(job="judge"))).all()
    with pytest.raises(ValueError, match="lacks 1 fitted columns"):
        model.predict(new.drop(columns="worry3"))


def test_columns_can_be_named_for_their_roles(survey):
    table, study, _ = survey
    named = mm.ProjectionRegressor(2, **QUICK).fit(study, "pain", "job", confounds=["job"])
    items = study.select(columns=list(table.columns[:8]))
    given = mm.ProjectionRegressor(2, **QUICK)
    given.fit(items, table["pain"][::-1], table["job"], confounds=table[["age", "job"]])
    assert np.allclose(named.coef_, given.coef_)
    assert np.allclose(named.predict(table), given.predict(table, confounds=table[["age", "job"]]))
    for call, message in [
        (lambda: named.fit(study, "job"), "ProjectionClassifier"),
        (lambda: named.fit(study, "ache"), "'ache', which the study lacks"),
        (lambda: named.fit(study, "age", confounds="age"), "cannot be a confound"),
        (lambda: named.fit(table, "pain"), "only with a Study"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_a_class_with_gaps_is_predicted_from_the_rest(survey):
    _, study, _ = survey
    with pytest.warns(UserWarning, match="have no target"):
        model = mm.ProjectionClassifier(2, cv=2, **QUICK).fit(study, "worry0")
        assert model.score(study, "worry0") > 0.45
    assert sorted(model.classes_) == sorted(WORDS)


@pytest.mark.parametrize("options", [{"k": 4}, {"background": True}, {}])
def test_answers_with_gaps_are_one_view(survey, options, tmp_path):
    table, study, brain = survey
    model = mm.SparseCCA(**options)
    scores = model.fit_transform(study, brain[::-1])
    model.save(tmp_path / "model.mm")
    model = mm.load(tmp_path / "model.mm")
    for own, again in zip(scores, model.transform(table, brain), strict=True):
        pd.testing.assert_frame_equal(own, again)
    assert set(model.y_loadings_.nlargest(4, "component_1").index) == set(brain.columns[:4])
    assert abs(scores[1]["component_1"].corr(table["age"])) < 1e-8
    pd.testing.assert_frame_equal(model.transform(Y=brain, confounds=table[["age"]]), scores[1])


def strip(size):
    """A band of triangles, in which each vertex touches the two before and the two after."""
    faces = np.arange(size - 2)[:, None] + np.arange(3)
    return np.random.default_rng(0).normal(size=(size, 3)).astype("f4"), faces.astype("i4")


@pytest.fixture(scope="module")
def cortex():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 40)).astype(np.float32)
    values[:, 10:14] += rng.normal(size=(60, 1))
    return values, values[:, 10:14].sum(axis=1) + 0.3 * rng.normal(size=60)


def gifti_of(*arrays, side="CortexLeft"):
    meta = gifti.GiftiMetaData(AnatomicalStructurePrimary=side)
    return gifti.GiftiImage(darrays=[gifti.GiftiDataArray(*array) for array in arrays], meta=meta)


def test_gifti_files_with_a_mesh_and_a_mask(cortex, tmp_path):
    values, y = cortex
    inside = np.arange(40) >= 3
    paths = [tmp_path / f"sub-{i}.shape.gii" for i in range(60)]
    for row, path in zip(np.where(inside, values, np.nan), paths, strict=True):
        gifti_of([row]).to_filename(path)
    points, faces = strip(40)
    gifti_of([points, "pointset"], [faces, "triangle"]).to_filename(tmp_path / "lh.surf.gii")
    mask = gifti_of([inside.astype("f4")])
    model = mm.ProjectionRegressor(4, mask=mask, adjacency=str(tmp_path / "lh.surf.gii"))
    model.fit(paths, y).save(tmp_path / "model.mm")
    weights = mm.load(tmp_path / "model.mm").to_image().agg_data()
    assert np.flatnonzero(weights).tolist() == [10, 11, 12, 13] and model.smoothness_ > 0
    with pytest.raises(ValueError, match="another surface"):
        model.predict([gifti_of([values[0]], side="CortexRight")])
    with pytest.raises(ValueError, match="NaN or infinity at 3 vertices"):
        mm.ProjectionRegressor(4).fit(paths, y)


@pytest.mark.parametrize("suffix", ["dscalar", "pscalar"])
def test_cifti_files_need_no_mask(cortex, suffix, tmp_path):
    values, y = cortex
    places = cifti2.BrainModelAxis.from_surface(np.arange(32), 50, "CortexLeft")
    places += cifti2.BrainModelAxis.from_mask(np.ones((2, 2, 2)), "ThalamusLeft", np.eye(4))
    if suffix == "pscalar":
        parcels = [(f"p{i}", places[i : i + 1]) for i in range(40)]
        places = cifti2.ParcelsAxis.from_brain_models(parcels)
    path = tmp_path / f"all.{suffix}.nii"
    cifti2.Cifti2Image(values, (cifti2.SeriesAxis(0, 1, 60), places)).to_filename(path)
    model = mm.SparseCCA(k=(1, 4)).fit(y, path)
    model.save(tmp_path / "model.mm")
    mm.load(tmp_path / "model.mm").to_image().to_filename(tmp_path / f"weights.{suffix}.nii")
    weights = nibabel.load(tmp_path / f"weights.{suffix}.nii")
    assert weights.header.get_axis(1) == places
    assert np.flatnonzero(weights.get_fdata()).tolist() == [10, 11, 12, 13]
    with pytest.raises(ValueError, match="people by edges"):
        model.transform(Y=cifti2.Cifti2Image(np.eye(40), (places, places)))


def test_both_hemispheres_of_a_nilearn_image(cortex):
    values, y = cortex
    mesh = InMemoryMesh(*strip(20))
    image = SurfaceImage(
        {"left": mesh, "right": mesh}, {"left": values.T[20:], "right": values.T[:20]}
    )
    model = mm.ProjectionRegressor(4).fit(image, y)
    parts = model.to_image().data.parts
    assert not parts["left"].any() and np.flatnonzero(parts["right"]).tolist() == [10, 11, 12, 13]
    assert model.region_probability()[[28, 19]].round().tolist() == [1, 0]
