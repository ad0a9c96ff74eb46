from sklearn.naive_bayes import GaussianNB


class OwnLearner(GaussianNB):
    """Stands for a user's own class."""
