# A random forest whose every tree draws as many rows from each class as the smallest has.
_target_: imblearn.ensemble.BalancedRandomForestClassifier
_family_: bagging
_categories_: codes
_balances_itself_: true
n_estimators: 100
