"""All that a saved champion may be made of, beyond what skops trusts: plain data and scikit-learn's estimators."""

TRUSTED_TYPES = frozenset(
    {
        "collections.OrderedDict",
        "collections.defaultdict",
        "evenhand.data.encoding.Codes",
        "evenhand.data.encoding.Encoder",
        "evenhand.data.encoding.Layout",
        "evenhand.data.encoding.Scale",
        "evenhand.learning.champion.Champion",
        "evenhand.learning.fitting.Fitted",
        "lightgbm.basic.Booster",
        "lightgbm.sklearn.LGBMClassifier",
        "sklearn.tree._tree.Tree",
        "xgboost.core.Booster",
        "xgboost.sklearn.XGBClassifier",
    }
)
