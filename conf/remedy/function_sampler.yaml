# A function (X, y) -> (X, y) of yours. Without one the rows stay as they are.
_target_: imblearn.FunctionSampler
func: null  # such as {_target_: my_module.my_function, _partial_: true}
