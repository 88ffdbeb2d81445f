"""Saves and opens an estimator whose fit is a few arrays and numbers."""

from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict
from pydantic_core import PydanticSerializationError, to_jsonable_python
from sklearn.utils.validation import check_is_fitted

from simulations.io.array_files import read_arrays, write_arrays

_LABELS = "_names", "_response_names"


class _Header(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    format_version: Literal[1]
    estimator: str
    parameters: dict[str, Any]
    fitted: dict[str, Any]
    sampling_state: dict[str, Any] | None


class Saving:
    def save(self: Any, path: str | PathLike[str]) -> None:
        """Write the fit to one safetensors file, which holds no code.

        Parameters
        ----------
        path : str or path
            The file, which is replaced.
        """
        check_is_fitted(self)
        state = {k: v for k, v in vars(self).items() if k.endswith("_") or k in _LABELS}
        arrays = {k: v for k, v in state.items() if isinstance(v, np.ndarray) and v.dtype != object}
        parameters = self.get_params(deep=False)
        if not isinstance(parameters.get("random_state", 0), int | np.integer):
            parameters["random_state"] = None
        rng = getattr(self, "_sampling_rng", None)
        header = _Header(
            format_version=1,
            estimator=type(self).__name__,
            parameters=_plain(parameters),
            fitted=_plain({name: state[name] for name in state.keys() - arrays.keys()}),
            sampling_state=rng and dict(rng.bit_generator.state),
        )
        write_arrays(path, header, arrays)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open what `save` wrote. Any sampling goes on where it was.

        Parameters
        ----------
        path : str or path
            The file.

        Returns
        -------
        object
            The fitted estimator.
        """
        header, arrays = read_arrays(path, _Header, cls.__name__)
        if header.estimator != cls.__name__:
            raise ValueError(
                f"{str(path)!r} must be a saved {cls.__name__}, got a {header.estimator}"
            )
        estimator = cls(**header.parameters)
        state = vars(estimator)
        state.update(header.fitted | arrays)
        if "feature_names_in_" in state:
            state["feature_names_in_"] = np.array(state["feature_names_in_"], dtype=object)
        if header.sampling_state:
            state["_sampling_rng"] = np.random.default_rng()
            state["_sampling_rng"].bit_generator.state = header.sampling_state
        return estimator


def _plain(values: dict[str, Any]) -> dict[str, Any]:
    def listed(value: Any) -> Any:
        if not hasattr(value, "__array__"):
            raise ValueError(f"a model's file holds only numbers, text and arrays, got {value!r}")
        return np.asarray(value).tolist()

    try:
        plain: dict[str, Any] = to_jsonable_python(dict(sorted(values.items())), fallback=listed)
    except PydanticSerializationError as error:
        raise ValueError(str(error)) from None
    return plain
