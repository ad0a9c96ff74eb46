"""The published sources of the methods."""

SOURCES = {  # by the way in which the text cites each
    "Batista et al. 2003": "Balancing training data for automated annotation of keywords: a case study. WOB, 10-18.",
    "Batista et al. 2004": "A study of the behavior of several methods for balancing machine learning training data. "
    "ACM SIGKDD Explorations Newsletter 6(1), 20-29.",
    "Benavoli et al. 2016": "Should we really use post-hoc tests based on mean-ranks? "
    "Journal of Machine Learning Research 17(5), 1-10.",
    "Breiman 1996": "Bagging predictors. Machine Learning 24(2), 123-140.",
    "Breiman 2001": "Random forests. Machine Learning 45(1), 5-32.",
    "Breiman et al. 1984": "Classification and Regression Trees. Wadsworth, Belmont, CA.",
    "Chawla et al. 2002": "SMOTE: synthetic minority over-sampling technique. "
    "Journal of Artificial Intelligence Research 16, 321-357.",
    "Chen and Guestrin 2016": "XGBoost: a scalable tree boosting system. "
    "22nd SIGKDD Conference on Knowledge Discovery and Data Mining.",
    "Chen et al. 2004": "Using random forest to learn imbalanced data. University of California, Berkeley.",
    "Demšar 2006": "Statistical comparisons of classifiers over multiple data sets. "
    "Journal of Machine Learning Research 7, 1-30.",
    "Fan et al. 2008": "LIBLINEAR: a library for large linear classification. "
    "Journal of Machine Learning Research 9, 1871-1874.",
    "Geurts et al. 2006": "Extremely randomized trees. Machine Learning 63(1), 3-42.",
    "Han et al. 2005": "Borderline-SMOTE: a new over-sampling method in imbalanced data sets learning. "
    "International Conference on Intelligent Computing, 878-887.",
    "Hart 1968": "The condensed nearest neighbor rule. IEEE Transactions on Information Theory 14(3), 515-516.",
    "He et al. 2008": "ADASYN: adaptive synthetic sampling approach for imbalanced learning. "
    "IEEE International Joint Conference on Neural Networks, 1322-1328.",
    "Holm 1979": "A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics 6(2), 65-70.",
    "Ke et al. 2017": "LightGBM: a highly efficient gradient boosting decision tree. "
    "Advances in Neural Information Processing Systems 30.",
    "Kingma and Ba 2014": "Adam: a method for stochastic optimization. arXiv:1412.6980.",
    "Kubat and Matwin 1997": "Addressing the curse of imbalanced training sets: one-sided selection. ICML, 179-186.",
    "Last et al. 2017": "Oversampling for imbalanced learning based on k-means and SMOTE. arXiv:1711.00837.",
    "Laurikkala 2001": "Improving identification of difficult small classes by balancing class distribution. Springer.",
    "Lemaître et al. 2017": "Imbalanced-learn: a Python toolbox to tackle the curse of imbalanced datasets in machine "
    "learning. Journal of Machine Learning Research 18(17), 1-5.",
    "Liu et al. 2009": "Exploratory undersampling for class-imbalance learning. "
    "IEEE Transactions on Systems, Man, and Cybernetics, Part B 39(2), 539-550.",
    "Mani and Zhang 2003": "kNN approach to unbalanced data distributions: a case study involving information "
    "extraction. Workshop on Learning from Imbalanced Datasets.",
    "Nguyen et al. 2009": "Borderline over-sampling for imbalanced data classification. "
    "International Journal of Knowledge Engineering and Soft Data Paradigms 3(1), 4-21.",
    "Pedregosa et al. 2011": "Scikit-learn: machine learning in Python. "
    "Journal of Machine Learning Research 12, 2825-2830.",
    "Seiffert et al. 2010": "RUSBoost: a hybrid approach to alleviating class imbalance. "
    "IEEE Transactions on Systems, Man, and Cybernetics, Part A 40(1), 185-197.",
    "Smith et al. 2014": "An instance level analysis of data complexity. Machine Learning 95(2), 225-256.",
    "Tomek 1976a": "An experiment with the edited nearest-neighbor rule. "
    "IEEE Transactions on Systems, Man, and Cybernetics 6(6), 448-452.",
    "Tomek 1976b": "Two modifications of CNN. IEEE Transactions on Systems, Man, and Cybernetics 6, 769-772.",
    "Wilson 1972": "Asymptotic properties of nearest neighbor rules using edited data. "
    "IEEE Transactions on Systems, Man, and Cybernetics 2(3), 408-421.",
    "Zhu et al. 2009": "Multi-class AdaBoost. Statistics and Its Interface 2(3), 349-360.",
}

SOURCE_OF = {  # by the names of classes in the libraries; a chain's are joined by "then"
    "ADASYN": "He et al. 2008",
    "AdaBoostClassifier": "Zhu et al. 2009",
    "AllKNN": "Tomek 1976a",
    "BalancedRandomForestClassifier": "Chen et al. 2004",
    "BorderlineSMOTE": "Han et al. 2005",
    "CondensedNearestNeighbour": "Hart 1968",
    "DecisionTreeClassifier": "Breiman et al. 1984",
    "EasyEnsembleClassifier": "Liu et al. 2009",
    "EditedNearestNeighbours": "Wilson 1972",
    "ExtraTreesClassifier": "Geurts et al. 2006",
    "InstanceHardnessThreshold": "Smith et al. 2014",
    "KMeansSMOTE": "Last et al. 2017",
    "LGBMClassifier": "Ke et al. 2017",
    "LinearSVC": "Fan et al. 2008",
    "NearMiss": "Mani and Zhang 2003",
    "NeighbourhoodCleaningRule": "Laurikkala 2001",
    "OneSidedSelection": "Kubat and Matwin 1997",
    "RUSBoostClassifier": "Seiffert et al. 2010",
    "RandomForestClassifier": "Breiman 2001",
    "RepeatedEditedNearestNeighbours": "Tomek 1976a",
    "SMOTE": "Chawla et al. 2002",
    "SMOTE then EditedNearestNeighbours": "Batista et al. 2004",
    "SMOTE then TomekLinks": "Batista et al. 2003",
    "SMOTEN": "Chawla et al. 2002",
    "SMOTENC": "Chawla et al. 2002",
    "SVMSMOTE": "Nguyen et al. 2009",
    "TomekLinks": "Tomek 1976b",
    "XGBClassifier": "Chen and Guestrin 2016",
}


def cited_in(text: str) -> list[str]:
    """The references for a text, in alphabetical order."""
    return [f"{citation}. {source}" for citation, source in SOURCES.items() if citation in text]
