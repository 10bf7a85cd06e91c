"""Where scipy and scikit-learn hand users' code labels, positions and counts that have 64 bits on a desktop.

They cannot all be widened, since some have 32 bits there too: the labels of k-means, say, or the samples of a sound.
"""

import sys
from collections.abc import Iterator
from types import GeneratorType, ModuleType
from typing import Any

import numpy as np

from .callers import Function, Rule, by_name, split_class, split_module
from .owners import PREDICTS_FOR_USER
from .rules import counting, counting_in, totalling_sparse, typed
from .values import NARROW, rebuilt, widened

# The estimators' own code needs none of these to be an index.
_FITTED = """best_index_ children_ cluster_centers_indices_ cluster_hierarchy_ core_sample_indices_ features_ labels_
    n_bins_ n_categories_ ordering_ predecessor_ ranking_ subcluster_labels_""".split()  # noqa: SIM905


def _widened_throughout(result: Any) -> Any:
    match result:
        case tuple():
            return rebuilt(result, [*map(_widened_throughout, result)])
        case list():
            return [*map(_widened_throughout, result)]
        case dict():
            result.update({key: _widened_throughout(value) for key, value in result.items()})
        case GeneratorType():
            return (_widened_throughout(each) for each in result)
        case np.ndarray() if result.dtype == object:
            for place, each in np.ndenumerate(result):
                result[place] = widened(each)
        case _ if "pandas" in sys.modules and isinstance(result, sys.modules["pandas"].DataFrame):
            return result.astype({name: np.int64 for name, dtype in result.dtypes.items() if dtype is NARROW})
    return widened(result)


def _giving(function: Function) -> Function:
    return lambda *args, **options: _widened_throughout(function(*args, **options))


def _fitting(method: Function) -> Function:
    def call(estimator: Any, /, *args: Any, **options: Any) -> Any:
        result = method(estimator, *args, **options)
        learned = vars(estimator)
        learned.update({name: widened(learned[name]) for name in _FITTED if name in learned})
        return widened(result) if method.__name__ == "fit_predict" else result

    return call


def _encoding(method: Function) -> Function:
    """An encoder must keep its `dtype` as it was given, or it could not be cloned."""

    def call(encoder: Any, /, *args: Any, **options: Any) -> Any:
        result = method(encoder, *args, **options)
        return _widened_throughout(result) if getattr(encoder, "dtype", None) is int else result

    return call


def _each(classes: str, methods: str) -> str:
    return " ".join(f"{cls}.{method}" for cls in classes.split() for method in methods.split())


_SPARSE = "bsr_array coo_array csr_array dia_array dok_array lil_array"
_CLUSTERS = "AffinityPropagation AgglomerativeClustering Birch DBSCAN HDBSCAN MeanShift OPTICS SpectralClustering"
_SPLITTERS = """GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut LeavePGroupsOut PredefinedSplit
    RepeatedKFold RepeatedStratifiedKFold ShuffleSplit StratifiedGroupKFold StratifiedKFold StratifiedShuffleSplit
    TimeSeriesSplit"""
_NAMES: dict[str, dict[Rule, str]] = {
    "scipy.linalg": {counting_in(slice(2, None)): "ldl", counting: "hadamard"},
    "scipy.ndimage": {_giving: "extrema histogram maximum_position minimum_position value_indices"},
    "scipy.optimize": {_giving: "isotonic_regression linear_sum_assignment lsq_linear quadratic_assignment"},
    "scipy.signal": {_giving: "argrelextrema argrelmax argrelmin find_peaks find_peaks_cwt peak_prominences"},
    "scipy.sparse": {
        typed: f"diags diags_array eye eye_array identity {_each(_SPARSE, '__init__ astype')}",
        totalling_sparse: _each(_SPARSE, "sum"),
        _giving: _each(_SPARSE, "argmax argmin count_nonzero"),
    },
    "scipy.spatial": {_giving: _each("KDTree cKDTree", "query query_ball_point query_pairs")},
    "scipy.stats": {
        counting_in(slice(1, None)): "mode",
        counting_in(slice(-1, None)): "binned_statistic binned_statistic_2d binned_statistic_dd cumfreq relfreq",
    },
    "scipy.stats.contingency": {counting_in(slice(1, None)): "crosstab"},
    "sklearn.cluster": {
        _giving: """affinity_propagation cluster_optics_dbscan dbscan kmeans_plusplus mean_shift spectral_clustering
            ward_tree AffinityPropagation.predict Birch.predict MeanShift.predict""",
        _fitting: _each(_CLUSTERS, "fit fit_predict") + " FeatureAgglomeration.fit",
    },
    "sklearn.covariance": {_giving: _each("EllipticEnvelope", "fit_predict predict")},
    "sklearn.datasets": {
        _giving: """load_breast_cancer load_digits load_iris load_wine make_blobs make_circles make_classification
            make_gaussian_quantiles make_moons make_multilabel_classification"""
    },
    "sklearn.ensemble": {_giving: _each("IsolationForest", "fit_predict predict") + " RandomForestClassifier.apply"},
    "sklearn.feature_selection": {_fitting: "RFE.fit RFECV.fit", _giving: "SelectorMixin.get_support"},
    "sklearn.impute": {_fitting: "MissingIndicator.fit"},
    "sklearn.metrics": {
        _giving: """multilabel_confusion_matrix pairwise_distances_argmin pairwise_distances_argmin_min
            precision_recall_fscore_support"""
    },
    "sklearn.metrics.pairwise": {_giving: "pairwise_distances_argmin pairwise_distances_argmin_min"},
    "sklearn.mixture": {_giving: _each("GaussianMixture", "fit_predict predict sample")},
    "sklearn.model_selection": {
        _giving: f"learning_curve {_each(_SPLITTERS, 'split')}",
        _fitting: "GridSearchCV.fit",
    },
    "sklearn.naive_bayes": {_fitting: "CategoricalNB.fit"},
    "sklearn.neighbors": {
        _giving: f"""{_each("BallTree KDTree", "query query_radius")} NearestNeighbors.kneighbors
            NearestNeighbors.radius_neighbors {_each("LocalOutlierFactor", "fit_predict predict")}"""
    },
    "sklearn.preprocessing": {
        _giving: "label_binarize "
        + _each("LabelBinarizer LabelEncoder MultiLabelBinarizer", "fit_transform transform"),
        _fitting: "KBinsDiscretizer.fit",
        _encoding: _each("OneHotEncoder OrdinalEncoder", "fit_transform transform"),
    },
    "sklearn.svm": {_giving: "OneClassSVM.predict"},
    "sklearn.tree": {_giving: "BaseDecisionTree.apply"},
}
_ALSO: dict[Rule, tuple[str, ...]] = {_giving: PREDICTS_FOR_USER, _fitting: PREDICTS_FOR_USER}
_split: set[tuple[type, str]] = set()


def adapt(module: ModuleType) -> None:
    rules = by_name(_NAMES[module.__name__])
    split_module(module, rules, {})
    for cls, method, rule in _methods(module, rules):
        if (cls, method) not in _split:
            _split.add((cls, method))
            split_class(cls, {method: rule}, _ALSO)


def _methods(module: ModuleType, rules: dict[str, Rule]) -> Iterator[tuple[type, str, Rule]]:
    """Each comes with the class that defines it. Another release of the library may lack some."""
    for name, rule in rules.items():
        class_name, _, method = name.rpartition(".")
        for cls in getattr(vars(module).get(class_name), "__mro__", ()):
            if method in vars(cls):
                yield cls, method, rule
                break
