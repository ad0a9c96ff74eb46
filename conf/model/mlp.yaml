# A neural network with one hidden layer.
_target_: sklearn.neural_network.MLPClassifier
_family_: net
_search_:
  alpha: {low: 0.001, high: 1.0, log: true}
  learning_rate_init: {low: 0.002, high: 0.03, log: true}
_large_:  # in a final on 10,000 rows or more
  hidden_layer_sizes: [256, 128]
  learning_rate_init: 0.002
  batch_size: 256
  max_iter: 10
hidden_layer_sizes: [96]
learning_rate_init: 0.01
alpha: 0.03
batch_size: 128
max_iter: 80
tol: 0.002
n_iter_no_change: 4
