"""Chi-squared figures on the scale of a normal one."""

import numpy as np
from numpy.typing import NDArray


def standard_errors(chi_squared: NDArray[np.floating], freedom: NDArray[np.number]) -> NDArray[np.float64]:
    """How far each figure lies above chance, by Wilson and Hilferty's cube root."""
    return np.asarray((np.cbrt(chi_squared / freedom) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom)))
