import pytest

from jupyter_mindlake.insights.standings import standings
from tests.support.files import code, markdown, notebook, write

KERAS = "9/9 [======] - 1s - loss: {} - val_accuracy: {}\n".format
MODELS = """\
          accuracy  roc_auc  rows
forest       0.910     0.95  10.0
baseline     0.700     0.72  10.0"""


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("", "Validation AUC: 0.8509", [("AUC", "validation", 0.8509)]),
        ("", "Accuracy on the test set: 91.5%", [("accuracy", "test", 0.915)]),
        ("", "acc=91.2, F1-score (macro): .8", [("accuracy", "", 0.912), ("F1", "", 0.8)]),
        ("", "{'eval_loss': 1e-05, 'r2': -0.3}", [("loss", "validation", 1e-5), ("R²", "", -0.3)]),
        ("", "train rmse 2.5 test rmse 3.5", [("RMSE", "train", 2.5), ("RMSE", "test", 3.5)]),
        ("", "recall@10 = np.float64(0.5)", [("recall@10", "", 0.5)]),
        (
            "",
            KERAS(0.9, 0.5) + KERAS(0.4, 0.8),
            [("loss", "", 0.4), ("accuracy", "validation", 0.8)],
        ),
        ("", KERAS(0.9, 0.5) + KERAS("nan", 0.1), [("accuracy", "validation", 0.1)]),
        ("", "Accuracy: 0.5\nAccuracy: 0.7", [("accuracy", "", 0.5), ("accuracy", "", 0.7)]),
        (
            "",
            "Train: acc=0.9\nTest: acc=0.8",
            [("accuracy", "train", 0.9), ("accuracy", "test", 0.8)],
        ),
        (
            "",
            "Test set: Average loss: 0.04, Accuracy: 987/1000 (99%)",
            [("loss", "test", 0.04), ("accuracy", "test", 0.99)],
        ),
        (
            "",
            "Test set\n---\nRMSE: 12,345.6\nR2: 0.5\n\nTraining...\nMAE: 2.5",
            [("RMSE", "test", 12345.6), ("R²", "test", 0.5), ("MAE", "", 2.5)],
        ),
        (
            "",
            "val_auc: 0.7, test size: 9, auc: 0.9",
            [("AUC", "validation", 0.7), ("AUC", "", 0.9)],
        ),
        ("m.roc_auc_score(y, f(x))", "0.75", [("AUC", "", 0.75)]),
        (
            "",
            MODELS,
            [("accuracy", "", 0.91), ("accuracy", "", 0.7), ("AUC", "", 0.95), ("AUC", "", 0.72)],
        ),
        ("", "{'f1': 220.0, 'loss_scale': 2.0, 'min_loss': 0.1}", []),
        ("", "Shooting Accuracy    16 non-null object\nAccuracy: 7/8", []),
        ("", "The authors of that paper went on to claim that their accuracy is 0.99", []),
        ("", "            loss\ncount  10.0\nmean    4.5\nstd     1.2", []),
        ("np.sqrt(mean_squared_error(a, b))", "0.75", []),
        ("", "AUC 95% CI: 0.81-0.88\nAUC: 0.81-0.88", []),
        ("", "Standard deviation of the accuracy: 0.02\nAccuracy (std): 0.02", []),
        ("", "Change in AUC: 0.01\np-value for AUC: 0.03\nAccuracy: 250%", []),
        ("", "Top-5 accuracy: 0.99\nRecall at 95% precision: 0.4", []),
        ("", "      std_test_f1\nforest       0.01", []),
        ("", "Training finished. Top-1 accuracy: 0.93", [("accuracy", "", 0.93)]),
        ("std_auc", "0.02", []),
        ("1 - accuracy", "0.25", []),
        ("accuracy = 0.99", None, []),
    ],
)
def test_what_outputs_name(root, vault, source, output, expected):
    write(root, {"n.ipynb": notebook(markdown("AUC: 0.99"), code(source or "run()", output))})
    assert [(m.name, m.split, m.value) for m in vault.metrics()] == expected


def test_notebooks_are_ranked_on_data_that_they_did_not_train_on(root, vault):
    outputs = {
        "overfit": "train auc 0.99, test auc 0.70",
        "good": "val_auc: 0.8\nval_auc: 0.85\nloss: 3.0",
        "untested": "train AUC 0.95",
    }
    write(root, {f"{name}.ipynb": notebook(code("fit()", text)) for name, text in outputs.items()})
    ranked = standings(vault.metrics(name="roc_auc"))
    assert [(m.place.path, m.value) for m in ranked.pop("AUC")] == [
        ("good.ipynb", 0.85),
        ("overfit.ipynb", 0.7),
        ("untested.ipynb", 0.95),
    ]
    assert ranked == {}


def test_a_notebook_is_not_ranked_by_its_luckiest_fold(root, vault):
    folds = "Fold 1: val AUC 0.80\nFold 2: val AUC 0.96\nMean AUC: 0.88"
    write(root, {"n.ipynb": notebook(code("run()", folds))})
    assert [best.value for best in standings(vault.metrics())["AUC"]] == [0.88]
