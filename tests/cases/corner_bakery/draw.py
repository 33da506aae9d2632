from casekit import rng


def draw(params, seed):
    return {**params, "spare": params["spare"] + rng("draw", seed).randrange(20)}
