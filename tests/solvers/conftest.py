import sys

import pytest


@pytest.fixture(params=["with Ipopt", "without Ipopt"])
def ipopt_or_not(request, monkeypatch):
    """A plain `pip install` has no cyipopt."""
    if request.param == "without Ipopt":
        monkeypatch.setitem(sys.modules, "cyipopt", None)
