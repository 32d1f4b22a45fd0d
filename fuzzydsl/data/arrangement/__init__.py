"""Tables as the values of parameters."""

from fuzzydsl.data.arrangement.filling import arrange
from fuzzydsl.data.arrangement.roles import has_columns_for

__all__ = ["arrange", "has_columns_for"]
