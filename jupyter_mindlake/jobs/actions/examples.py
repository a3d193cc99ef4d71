"""Worked examples. A small model follows one far better than it follows an instruction."""

_MINUTES = (
    "lab sync, 3 May 2021\npresent: Ines, Karl\nThe new assay reads 12% high. Karl will "
    "recalibrate the plate reader by Monday. We still need to order more buffer."
)
_ARTICLE = (
    "A hash table maps keys to values.\n1. Compute the key's hash\n2. Look in that bucket\n"
    "- Lookups take constant time on average"
)

CLASSIFY = (
    (_MINUTES, "Kind: Meeting\nTopic: assay calibration\nDate: 2021-05-03"),
    (_ARTICLE, "Kind: Reference\nTopic: hash tables\nDate: none"),
)
NAME = ((_MINUTES, "Lab sync on assay calibration"), (_ARTICLE, "How hash tables work"))
COMMENT = (
    (_MINUTES, "Why the assay reads high, and who is fixing it."),
    (_ARTICLE, "A quick reminder of how hash table lookups work."),
)
TASKS = (
    (_MINUTES, "- Karl: recalibrate the plate reader by Monday\n- Order more buffer"),
    (_ARTICLE, "none"),
)
FOLDERS = (
    (
        "Sourdough\nOrbit of Mars\nRisotto\nBlack holes\nTax return\nBudget",
        "Cooking\nAstronomy\nFinance",
    ),
)
