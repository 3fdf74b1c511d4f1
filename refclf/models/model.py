"""Any predictor."""

from typing import Union

from .densities import Generative
from .machines import Voting
from .scores import LinearScores

Model = Union[LinearScores, Voting, Generative]
