from grader import outcomes


def run(workspace, day):
    return {"feedback": f"Day {day}: {sum(filled for _, filled, _ in outcomes(workspace))} of 20."}
