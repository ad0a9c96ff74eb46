"""From a learner's scores to probabilities, and from those to a class."""
