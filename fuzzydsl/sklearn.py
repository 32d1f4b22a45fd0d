"""Any regression template as a scikit-learn estimator."""

from __future__ import annotations

import warnings
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.api.fit import Predictor
from fuzzydsl.api.model import Model, load
from fuzzydsl.data.tables import sheet_of
from fuzzydsl.errors import UsageError, missing_extra
from fuzzydsl.fuzzy.construction import from_points
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.fuzzy.parts import center
from fuzzydsl.fuzzy.scalar import FuzzyNumber, scalars_of
from fuzzydsl.regression import fitting
from fuzzydsl.regression.restoring import restored
from fuzzydsl.regression.saving import saved_form
from fuzzydsl.run.execution import SUCCESSES
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import objects
from fuzzydsl.values.plain import plain

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data
except ImportError:
    raise ImportError(missing_extra("`FuzzyRegressor`", "scikit-learn", "sklearn").message) from None

_OWN = ("template", "fit_intercept")


class FuzzyRegressor(RegressorMixin, BaseEstimator):
    """`template` is a template's name, a path or a `Model`. Other keywords are its parameters, or options of `fit`.

    They are the estimator's parameters and attributes too, so `GridSearchCV` can search over `h` or `template`.
    `y` holds numbers or `FuzzyNumber`s, or has a column for each point. After `fit`, `fit_` is the solved model.
    """

    def __init__(
        self, template: str | PathLike[str] | Model = "tanaka", fit_intercept: bool = True, **parameters: Any
    ) -> None:
        self.template, self.fit_intercept = template, fit_intercept
        self._parameters = parameters

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_parameters", ()):
            return self._parameters[name]
        return super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        """Any attribute that is neither private nor learnt is a parameter of the template."""
        is_own = name in _OWN or name.startswith("_") or name.endswith("_") or hasattr(type(self), name)
        if is_own and name not in vars(self).get("_parameters", ()):
            super().__setattr__(name, value)
        else:
            self._parameters = {**self._parameters, name: value}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._parameters}

    def set_params(self, **parameters: Any) -> FuzzyRegressor:
        """Any name is taken, since the template may yet change. `fit` refuses one that it does not have."""
        own = {name: parameters.pop(name) for name in _OWN if name in parameters}
        self._parameters = {**self._parameters, **parameters}
        return super().set_params(**own)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> FuzzyRegressor:
        if (numbers := _fuzzy_numbers(y)) is None:
            X, response = validate_data(self, X, y, accept_sparse="csr", dtype=float, y_numeric=True)
        else:
            X, response = validate_data(self, X, accept_sparse="csr", dtype=float), numbers
            check_consistent_length(X, response)
        model = self.template if isinstance(self.template, Model) else load(self.template)
        columns = self._columns(X)
        target = "y" + "_" * max(map(len, columns))
        formula, weights = f"{target} ~ ." + " - 1" * (not self.fit_intercept), {}
        if sample_weight is not None:
            weights["weights"] = _weights(sample_weight, len(response))
        fit = model.fit({**columns, target: response}, formula, **{**self._parameters, **weights})
        if fit.status not in SUCCESSES:
            raise UsageError(f"`{model.name}` ended as {fit.status}", help="; ".join(n.text for n in fit.notes) or None)
        if fit.status == "local":
            warnings.warn(f"the fit of `{model.name}` is only known to be local", ConvergenceWarning, stacklevel=2)
        self._saved = saved_form(fit.run)  # plain data, so that the estimator pickles without its training rows
        if "ties" in self._saved["formula"] and len(np.unique([*columns.values()], axis=1).T) <= len(columns):
            del self._saved["formula"]["ties"]  # scikit-learn's checks demand an estimate from wide data
            warnings.warn("the rows are too few to determine the estimates of new ones", stacklevel=2)
        return self

    @property
    def fit_(self) -> Predictor:
        check_is_fitted(self)
        return Predictor(*restored(self._saved, "this estimator"))

    @property
    def coef_(self) -> NDArray[np.float64]:
        """The centre of each feature's coefficient. `fit_["A"]` has them whole."""
        centers = self._centers()
        return np.array([centers.get(name, 0.0) for name in self._names()])

    @property
    def intercept_(self) -> float:
        return self._centers().get("intercept", 0.0)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The centre of each estimate."""
        return np.array(center(self._estimates(X)), dtype=float)

    def predict_fuzzy(self, X: Any) -> NDArray[Any]:
        """Each estimate as a `FuzzyNumber`, or as a float if the template is crisp."""
        return objects(plain(self._estimates(X)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² of the centres."""
        numbers = _fuzzy_numbers(y)
        centers = y if numbers is None else [each.center if isinstance(each, FuzzyNumber) else each for each in numbers]
        return super().score(X, centers, sample_weight)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_saved")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # a possibilistic model is fitted to cover the rows, not to their mean
        tags.input_tags.sparse = True
        return tags

    def _centers(self) -> dict[str, float]:
        fit = self.fit_
        frame, terms = fit.run.frame, ["intercept"] * bool(self.fit_intercept) + fit.encoding.others
        found = frame.values.get("A")
        if not isinstance(found, Array) or len(found.axes) != 1 or len(found.cells) != len(terms):
            raise AttributeError(f"`{frame.model.name}` has no coefficient `A` for each term")
        return dict(zip(terms, np.array(center(coercion.known(found.cells)), dtype=float).tolist(), strict=True))

    def _estimates(self, X: Any) -> Quantity:
        fit = self.fit_
        columns = self._columns(validate_data(self, X, accept_sparse="csr", dtype=float, reset=False))
        return fitting.predict(fit.run.frame, fit.encoding, sheet_of(columns))

    def _columns(self, X: Any) -> dict[str, NDArray[np.float64]]:
        return dict(zip(self._names(), (X.toarray() if hasattr(X, "toarray") else X).T, strict=True))

    def _names(self) -> list[str]:
        names = getattr(self, "feature_names_in_", [f"x{number}" for number in range(self.n_features_in_)])
        names = [" ".join(name.split()) for name in names]  # as a table spells its headers
        # One label is the constant's, and a table takes the others for row numbers.
        return [f"({name})" if name in ("intercept", "") or name.startswith("Unnamed:") else name for name in names]


def _fuzzy_numbers(y: Any) -> NDArray[Any] | None:
    """The response as fuzzy numbers; None for a crisp one, which is scikit-learn's to check."""
    array = np.asarray(y)
    if array.ndim == 2 and 2 <= array.shape[1] <= 4:
        return objects(scalars_of(from_points(*check_array(array, dtype=float, input_name="y").T)))
    is_fuzzy = array.ndim == 1 and array.dtype == object and any(isinstance(each, FuzzyNumber) for each in array)
    return array if is_fuzzy else None


def _weights(given: Any, count: int) -> NDArray[np.float64]:
    listed = np.full(count, given) if np.isscalar(given) else given
    weights = check_array(listed, ensure_2d=False, dtype=float, ensure_non_negative=True, input_name="sample_weight")
    if weights.shape != (count,) or not weights.any():
        raise ValueError(f"sample_weight must have {count} weights, and not all zero")
    return weights
