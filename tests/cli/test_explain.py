import pytest

from tests.cli.commands import PLAN, command, model_file


def lines_of(*arguments):
    outcome = command("explain", *arguments)
    assert outcome.status == 0, outcome.err
    return [" ".join(line.split()) for line in outcome.out.splitlines()]


def test_each_row_follows_its_rule():
    lines = lines_of(PLAN)
    # The cuts at 0.2 end at 2 + 0.8 * 0.5 and 7 + 0.8 * 2, and the limit's starts at 380 + 0.2 * 20.
    row = lines.index("stock: 2.4 make[chair] + 8.6 make[table] <= 384")
    assert "necessity" in lines[row - 1]
    assert {"maximize 24.5 make[chair] + 62.5 make[table]", "make[chair] >= 0, integer"} <= set(lines)


@pytest.mark.parametrize(("goal", "treatment"), [("minimize", "linear rows"), ("maximize", "disjunction")])
def test_an_atom_says_how_it_is_solved(tmp_path, goal, treatment):
    lines = lines_of(model_file(tmp_path, f"var x: real >= -1 <= 2\n{goal} o: abs(2 * x - 1) + 3"))
    assert f"{goal} abs#1 + 3" in lines
    assert treatment in lines[lines.index("abs#1 = |2 x - 1|") - 1]


def test_a_lexicographic_inequality_lists_its_alternatives(tmp_path):
    text = "var x, y: real\nconstraint c: lexicographic(x, y) <= lexicographic(1, 2)"
    lines = lines_of(model_file(tmp_path, text), "--margin", "0.001")
    assert "c: x <= 1" in lines
    assert lines[-3:] == ["c: one of, where < holds by 0.001", "(1) x < 1", "(2) y <= 2"]


def test_a_large_block_shows_a_few_rows(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("x,y\n" + "".join(f"{k},{2 * k}\n" for k in range(1, 101)))
    brief, full = lines_of("tanaka", data, "y ~ x - 1"), lines_of("tanaka", data, "y ~ x - 1", "--all")
    assert "cover[2]: 2 A[x].center - 2 A[x].spread <= 4" in brief and brief.count("... and 96 more") == 2
    assert sum(line.startswith("cover[") for line in full) == 200


def test_a_regression_without_data_says_what_to_add():
    assert 'fuzzydsl explain tanaka DATA "y ~ x"' in command("explain", "tanaka").err


def test_labels_stay_text_in_latex(tmp_path):
    text = r'var x_1[s in {"50%_a", "\\input{f}", "$α"}]: real >= 0.00001' + "\nminimize o: sum(x_1)"
    document = command("explain", model_file(tmp_path, text), "--latex").out
    assert r"\textit{x\_1}_{\text{50\%\_a}} \ge 1{\times}10^{-5}" in document
    assert r"\textbackslash{}input\{f\}" in document and r"\$\ensuremath{\alpha}" in document
    assert document.rstrip().endswith(r"\end{document}")
