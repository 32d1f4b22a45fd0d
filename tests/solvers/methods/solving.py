from tests.language import solve


def outcome(text, **settings):
    """A model's result. `; ` stands for a new line."""
    return solve(text.replace("; ", "\n"), uniqueness=False, **settings)


def optimum(text, **settings):
    result = outcome(text, **settings)
    assert result.status == "optimal"
    return result.objective[0]
