"""What one prior teaches about every pair, and how far to believe it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from regprior.data.arrays import Array
from regprior.data.problem import Prior, Problem
from regprior.methods.fusion.expression_evidence import ExpressionEvidence
from regprior.methods.fusion.features import View, held_out_views
from regprior.methods.fusion.groups import near_duplicate_groups
from regprior.methods.fusion.neighbours import Kernel
from regprior.methods.fusion.profiles import Spectrum, normal_scores
from regprior.methods.fusion.support import Support, measure_support
from regprior.methods.fusion.trust import Trust, learn_trust
from regprior.prepare.matrix import column_blocks

FEW_REGULATORS = 20
_TRAINING_PAIRS = 20_000  # of each kind, in each view
_CONTRADICTION = np.log(1 / 10)
_OPPOSITE_SIGN = 3.0


@dataclass(frozen=True, eq=False)
class Lesson:
    """Matrices have one row for each of the `regulators` that the prior covers."""

    regulators: Array
    log_odds: Array  # from the data and the rest of the prior
    listing: Array  # what the prior's own word on the pair adds
    support: Support
    trust: Trust
    findings: dict[str, Any]


def _training_pairs(view: View, columns: Array, listed: Array, random: np.random.Generator) -> tuple:
    """A sample of the pairs that favours the informative ones, with how many pairs each stands for."""
    interest = view.predictions[0][:, columns].clip(0, 0.25) + np.exp(view.expression[:, columns]) / 1000
    chances = _TRAINING_PAIRS * (interest / interest.sum() + 0.5 / interest.size)
    chances[listed] = _TRAINING_PAIRS / listed.sum()
    rows, places = np.nonzero(random.random(listed.shape, np.float32) < chances)
    features = np.column_stack([values for _, _, values in view.features(rows, columns[places])])
    return features, listed[rows, places], 1 / chances[rows, places].clip(max=1)


def learn_from(
    prior: Prior,
    problem: Problem,
    spectrum: Spectrum,
    evidence: ExpressionEvidence,
    kernels: list[Kernel],
    random: np.random.Generator,
) -> Lesson:
    """Train on the genes and regulators that the prior covers."""
    regulators = np.unique(prior.weights.indices)
    weights = prior.weights[regulators].toarray()
    listed = weights > 0
    # A prior on a few regulators is a list of their targets among all genes, as from a ChIP experiment.
    genes = np.flatnonzero(listed.any(axis=0) | (len(regulators) < FEW_REGULATORS))
    known = listed[:, genes]
    traits = np.vstack([spectrum.traits.T, np.isin(np.arange(len(problem.genes)), problem.regulator_genes)])
    groups = near_duplicate_groups(spectrum, genes)
    alone, grouped = held_out_views(
        kernels, evidence.edges[regulators], traits, genes, known.astype(np.float32), groups
    )

    samples = (
        _training_pairs(alone, genes, known, random),
        _training_pairs(grouped, np.arange(len(genes)), known, random),
    )
    features, labels, counts = map(np.concatenate, zip(*samples, strict=True))
    kinds, expected, _ = map(np.array, zip(*alone.features(np.array(0), np.array(0)), strict=True))
    trust = learn_trust(features, labels, counts / len(samples), expected)
    log_odds = np.full(listed.shape, trust.intercept, np.float32)
    for block in column_blocks(np.broadcast_to(0, (len(kinds) * len(regulators), listed.shape[1]))):
        pairs = np.arange(len(regulators))[:, None], np.arange(block.start, block.stop)
        for weight, (_, _, values) in zip(trust.weights.tolist(), alone.features(*pairs), strict=True):
            log_odds[:, block] += weight * values

    neighbours = sum(alone.predictions)
    support = measure_support([alone.expression[:, genes], neighbours[:, genes]], known)
    listing = np.zeros(listed.shape, np.float32)
    listing[:, genes] = trust.absent_log_ratio
    strengths = normal_scores(weights[listed])
    agreements = (prior.signs[regulators].toarray() * evidence.directions[regulators])[listed]
    weight_slope = support.slope(strengths, expected=0.5)
    sign_slope = np.tanh(agreements).sum() / (np.abs(np.tanh(agreements)).sum() + 20)
    listing[listed] = (
        trust.listed_log_ratio + weight_slope * strengths + np.log1p(sign_slope * np.tanh(agreements))
    )

    baseline = logit(expit(log_odds[:, genes]).mean(axis=1, keepdims=True).clip(1e-9, 1 - 1e-6))
    against = (log_odds - baseline)[listed] < _CONTRADICTION
    against |= (sign_slope > 0) & (agreements < -_OPPOSITE_SIGN)
    rows, columns = (axis[against] for axis in np.nonzero(listed))
    means = [
        np.average(features[side], axis=0, weights=counts[side]) if side.any() else 0
        for side in (labels, ~labels)
    ]
    gains = trust.weights * (means[0] - means[1])
    findings = {
        "name": prior.name,
        "edges": int(listed.sum()),
        "support": round(support.effect, 3),
        "support_error": round(support.error, 3),
        "credence": round(support.credence, 3),
        "true_rate": round(trust.true_rate, 3),
        "false_rate": float(f"{trust.false_rate:.3g}"),
        "weight_slope": round(weight_slope, 3) if strengths.any() else None,
        "sign_agreement": round((1 + float(sign_slope)) / 2, 3) if agreements.any() else None,
        "contributions": {
            str(kind): round(float(gains[kinds == kind].sum()), 2) for kind in dict.fromkeys(kinds)
        },
        "contradicted": list(zip(problem.regulators[regulators[rows]], problem.genes[columns], strict=True)),
    }
    return Lesson(regulators, log_odds, listing, support, trust, findings)
