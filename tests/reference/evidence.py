"""Evidence weights, pair by pair from their definitions."""

import numpy as np
from scipy import linalg, stats


def weight(p, max_p):
    return min(-np.log10(p), 8) if p <= max_p else 0


def heat(adjacency, time):
    degrees = adjacency.sum(axis=0)
    return linalg.expm(-time * (np.eye(len(degrees)) - adjacency / np.sqrt(np.outer(degrees, degrees))))


def lagged(earlier, later, max_p):
    line = stats.linregress(earlier, later)
    return np.sign(line.slope) * weight(line.pvalue, max_p)


def knocked_out(controls, knockouts, max_p):
    test = stats.ttest_ind(controls, knockouts)
    return np.sign(np.nan_to_num(test.statistic)) * weight(test.pvalue, max_p)


def imputed(effects, gene):
    """`effects` maps each knockout to its targets' weights."""

    def responds_to(name):
        return {knockout for knockout, targets in effects.items() if name in targets}

    ours, weights = responds_to(gene), {}
    jaccard = {other: len(ours & responds_to(other)) / len(ours | responds_to(other)) for other in effects}
    for knockout, targets in effects.items():
        for target, value in targets.items():
            if jaccard[knockout] and target != gene:
                weights[target] = weights.get(target, 0) + jaccard[knockout] * value / sum(jaccard.values())
    typical = int(np.median([len(targets) for targets in effects.values()]))
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:typical])
