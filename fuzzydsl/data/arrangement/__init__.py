"""Tables as the values of parameters."""

from fuzzydsl.data.arrangement.filling import arrange
from fuzzydsl.data.arrangement.sharing import share_out, sheets_for

__all__ = ["arrange", "share_out", "sheets_for"]
