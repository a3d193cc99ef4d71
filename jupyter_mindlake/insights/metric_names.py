"""The metrics that are known by name, and how people spell them."""

import functools
import math
import re

_SHARES = {
    "balanced accuracy": "balanced accuracy",
    "accuracy": "accuracy|acc",
    "PR AUC": "pr auc|auc pr|auprc|average precision",
    "AUC": "roc auc|auc roc|auroc|auc",
    "F1": "f1",
    "precision": "precision",
    "recall": "recall",
    "specificity": "specificity",
    "IoU": "miou|iou",
    "nDCG": "ndcg",
    "MRR": "mrr",
    "BLEU": "bleu",
}
"""These run from 0 to 1, and higher is better."""
_SCORES = {"R²": "r2|r²|r\\^2|r squared", "MCC": "mcc", "silhouette": "silhouette"}
"""These run up to 1, and higher is better."""
_ERRORS = {
    "log loss": "log loss|logloss",
    "loss": "loss",
    "RMSE": "rmse|root mean squared? error",
    "MSE": "mse|mean squared? error",
    "MAPE": "mape|mean absolute percentage error",
    "MAE": "mae|mean absolute error",
    "Brier score": "brier",
    "perplexity": "perplexity|ppl",
    "word error rate": "wer|word error rate",
}
_PATTERNS = {k: v.replace(" ", "[ _-]") for k, v in (_SHARES | _SCORES | _ERRORS).items()}
_LEAST_PERCENTAGE = 1.5

SPELLINGS = "|".join(_PATTERNS.values())
"""A pattern for any of them, in lower case."""


@functools.lru_cache(maxsize=256)
def name_of(spelling: str) -> str:
    """The one name for a metric. What is not known stays as it is."""
    spelled = (name for name, p in _PATTERNS.items() if re.fullmatch(p, spelling.lower()))
    return next(spelled, spelling)


def lower_is_better(name: str) -> bool:
    return name in _ERRORS


def plausible(name: str, value: float, *, is_percentage: bool) -> float | None:
    """The value, or None if this metric cannot have it. An accuracy of 91.2 is a percentage."""
    if math.isnan(value):
        return value
    if is_percentage or (name in _SHARES and value > _LEAST_PERCENTAGE):
        value /= 100
    if name in _SHARES:
        return value if 0 <= value <= 1 else None
    if name in _SCORES:
        return value if value <= 1 else None
    return value if value >= 0 or name == "loss" else None
