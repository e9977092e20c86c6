"""Boosted trees on Adult, with and without a threshold for each group, to set beside `pairrank_thesis strong-tables`.

Usage: boosted_tables.py DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import cross_val_predict

Scores = NDArray[np.float64]
Flags = NDArray[np.bool_]
SEEDS = 5


def read_adult(path: Path) -> tuple[pd.DataFrame, Flags, Flags]:
    """Gives the features, who is positive, and who is a woman."""
    table = pd.read_csv(path, skipinitialspace=True)
    features = pd.get_dummies(table.drop(columns=["income", "fnlwgt"]))
    return features, table["income"].str.startswith(">50K").to_numpy(), (table["sex"] == "Female").to_numpy()


def xauc_gap(scores: Scores, positive: Flags, woman: Flags) -> float:
    women_negative = positive != woman  # women's negatives with men's positives; the rest is the reverse
    first, second = (roc_auc_score(positive[rows], scores[rows]) for rows in (women_negative, ~women_negative))
    return float(first - second)


def closing_shift(scores: Scores, positive: Flags, woman: Flags) -> float:
    """What to add to women's scores to close the gap. It is the same as lowering their threshold by that much."""
    low, high = -10.0, 10.0
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (middle, high) if xauc_gap(scores + middle * woman, positive, woman) > 0 else (low, middle)
    return low


def figures(scores: Scores, positive: Flags, woman: Flags) -> list[float]:
    fpr, tpr, _ = roc_curve(positive, scores, drop_intermediate=False)
    return [roc_auc_score(positive, scores), tpr[fpr <= 0.01].max(), abs(xauc_gap(scores, positive, woman))]


def main() -> None:
    folder = Path(sys.argv[1]) / "adult"
    rows, positive, woman = read_adult(folder / "adult.data")
    test_rows, test_positive, test_woman = read_adult(folder / "adult.test")
    test_rows = test_rows.reindex(columns=rows.columns, fill_value=False)
    plain, shifted = [], []
    for seed in range(SEEDS):
        trees = HistGradientBoostingClassifier(random_state=seed)
        held_out = cross_val_predict(trees, rows, positive, cv=2, method="decision_function")
        shift = closing_shift(held_out, positive, woman)
        scores = trees.fit(rows, positive).decision_function(test_rows)
        plain.append(figures(scores, test_positive, test_woman))
        shifted.append(figures(scores + shift * test_woman, test_positive, test_woman))
    print(f"scikit-learn {sklearn.__version__}, means of {SEEDS} seeds: AUC, TPR at FPR 0.01, |xauc gap|")
    print("one threshold       ", np.mean(plain, axis=0).round(4))
    print("one for each group  ", np.mean(shifted, axis=0).round(4))


if __name__ == "__main__":
    main()
