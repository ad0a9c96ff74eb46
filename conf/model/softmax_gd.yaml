# Softmax regression by mini-batch gradient descent with Adam's steps: a network with no hidden layer.
# It stops early, once the loss has failed to fall by `tol` for `n_iter_no_change` epochs.
_target_: sklearn.neural_network.MLPClassifier
_family_: softmax
_sparse_: true
hidden_layer_sizes: []
learning_rate_init: 0.05
batch_size: 512
alpha: 0.01
max_iter: 200
tol: 0.001
n_iter_no_change: 3
