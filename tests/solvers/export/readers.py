"""The optimum of a file, as each of four solvers reads it. None if the solver refuses the file."""

import re
import subprocess

import highspy
import pyscipopt


def by_highs(path):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    if highs.readModel(str(path)) == highspy.HighsStatus.kError:
        return None
    highs.run()
    status = highs.getModelStatus()
    return highs.getObjectiveValue() if status == highspy.HighsModelStatus.kOptimal else status.name


def by_scip(path):
    scip = pyscipopt.Model()
    scip.hideOutput()
    try:
        scip.readProblem(str(path))
    except OSError:
        return None
    scip.optimize()
    return scip.getObjVal() if scip.getStatus() == "optimal" else scip.getStatus()


def by_glpk(path):
    kind, answer = "--lp" if path.suffix == ".lp" else "--freemps", path.with_suffix(".glpk")
    if subprocess.run(["glpsol", kind, path, "-o", answer], capture_output=True).returncode:
        return None
    text = answer.read_text()
    return float(re.search(r"Objective: .*= (\S+)", text)[1]) if "OPTIMAL" in text else text


def by_cbc(path):
    log = subprocess.run(["cbc", path, "solve"], capture_output=True, stdin=subprocess.DEVNULL, text=True).stdout
    if "errors on input" in log:
        return None
    found = re.findall(r"^(?:Optimal objective|Objective value:)\s+(\S+)", log, re.MULTILINE)
    return float(found[-1]) if found else log


READERS = {"HiGHS": by_highs, "SCIP": by_scip, "GLPK": by_glpk, "CBC": by_cbc}
