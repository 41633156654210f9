"""ABIDE, NSPN and the RPN pain study, read from the folder that MINDMODELS_DATA names."""

import os
from pathlib import Path

import numpy as np
import pandas as pd


def _folder(name):
    return Path(os.environ["MINDMODELS_DATA"]) / name


def abide():
    """The thickness and area of 68 regions, and the same people's phenotypes."""
    folder = _folder("abide")
    tables = [
        pd.read_csv(folder / f"{side}.aparc_table_{kind}.tsv", sep="\t", index_col=0)
        for kind in ("thickness", "area")
        for side in ("lh", "rh")
    ]
    regions = pd.concat(tables, axis=1).filter(regex="^[lr]h_[a-z]")
    path = folder / "Phenotypic_V1_0b_preprocessed1.csv"
    people = pd.read_csv(path, index_col="FILE_ID", na_values=[-9999]).loc[regions.index]
    return regions.mask(regions == 0), people  # 0 is a failed measurement


def nspn():
    """The myelin (magnetisation transfer) and thickness of 308 parcels, and the people."""
    names = ["MT_projfrac+030_mean", "thickness"]
    paths = [_folder("nspn") / f"PARC_500aparc_{name}_behavmerge.csv" for name in names]
    tables = [pd.read_csv(path, index_col="nspn_id") for path in paths]
    myelin, thickness = (table.filter(regex="^[lr]h_(?!unknown).*_part") for table in tables)
    return myelin, thickness, tables[0][["age_scan", "sex", "mri_centre"]]


def rpn_pain():
    """The partial correlations among 123 signals, and the people."""
    folder = _folder("rpn_pain")
    people = pd.read_csv(folder / "derived_people.csv", index_col="id")
    return pd.DataFrame(np.load(folder / "derived_edges.npz")["edges"], people.index), people
