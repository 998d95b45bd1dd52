"""What one prior teaches about every pair, and how far to believe it."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy.special import expit, logit

from regprior.data.arrays import Array
from regprior.data.problem import Prior, Problem
from regprior.methods.base import Spread
from regprior.methods.fusion.chances import learn_chances
from regprior.methods.fusion.expression_evidence import ExpressionEvidence, in_typical_sizes
from regprior.methods.fusion.features import held_out_views
from regprior.methods.fusion.groups import near_duplicate_groups
from regprior.methods.fusion.neighbours import Kernel
from regprior.methods.fusion.profiles import Spectrum, normal_scores
from regprior.methods.fusion.support import Support, measure_support

_BELIEVED = 0.95
_LEAST_FALSE = 0.05  # the share of false edges that even a prior in full accord with the data is granted
_FEW_EDGES = 20
_FEWEST_FOR_PROBABILITIES = 50
_FEW_REGULATORS = 20
_MOST_REGULATORS = 8  # of the average gene; a prior that lists more, as motif scans do, is partly false
_CONTRADICTION = np.log(1 / 3)
_OPPOSITE_SIGN = 3.0  # in typical sizes
_UNSIGNED_EDGES = 20  # imagined, to shrink the trust in signs


@dataclass(frozen=True, eq=False)
class Lesson:
    """Matrices have one row for each of the `regulators` that the prior covers."""

    regulators: Array
    log_odds: Array  # from the data and the prior's other genes
    listing: Array  # what the prior's own word on the pair adds
    directions: Array  # positive where a gene resembles the targets that the prior calls activated
    calibration: tuple[float, float]  # slope and intercept of the log-odds for the other regulators
    support: Support
    gives_probabilities: bool
    findings: dict[str, Any]

    @property
    def sway(self) -> float:
        """How far the lesson replaces expression alone; a handful of edges can teach little."""
        return self.support.credence * _enough(len(self.support.edges), _FEW_EDGES)


def _enough(count: int, few: int) -> float:
    """Rises from 0 to 1, and is a half at `few`."""
    return count**2 / (count**2 + few**2)


def _usual_rate(pairs: Array) -> float:
    """The share of pairs that are edges if a gene has about one regulator in a long list."""
    return 1 / (len(pairs) + 10)


def learn_from(
    prior: Prior,
    problem: Problem,
    spectrum: Spectrum,
    evidence: ExpressionEvidence,
    kernels: list[Kernel],
    random: np.random.Generator,
    spread: Spread,
) -> Lesson:
    """Train on the genes and regulators that the prior covers; only there is absence evidence."""
    regulators = np.unique(prior.weights.indices)
    weights = prior.weights[regulators].toarray()
    listed = weights > 0
    # A prior on a few regulators is a list of their targets among all genes, as from a ChIP experiment.
    covered = listed.any(axis=0) | (len(regulators) < _FEW_REGULATORS)
    genes, known = np.flatnonzero(covered), listed[:, covered]
    traits = np.vstack([spectrum.traits.T, np.isin(np.arange(len(problem.genes)), problem.regulator_genes)])
    groups = near_duplicate_groups(spectrum, genes)
    alone, grouped = held_out_views(
        kernels, evidence.edges[regulators], traits, genes, known.astype(np.float32), groups, spread
    )
    chances = learn_chances(
        alone, grouped, genes, known, evidence.hubs[regulators], _usual_rate(evidence.edges), random
    )
    neighbours = reduce(np.add, (each[:, genes] for each in alone.predictions))
    support = measure_support(alone.expression[:, genes], neighbours, known)

    true_rate = chances.trust.true_rate
    false_rate = max(chances.trust.false_rate, _LEAST_FALSE * float(known.mean()))
    claimed = known.sum(axis=0).mean() - false_rate * len(regulators)
    plausible = _MOST_REGULATORS / max(float(claimed), _MOST_REGULATORS)
    false_rates = np.minimum(false_rate + (1 - plausible) * alone.rates, true_rate)
    log_odds = chances.log_odds + np.float32(np.log(plausible))
    # Only the product of a pair's chance and the true rate is tested by data; unlisted genes get no more.
    log_odds[:, ~covered] = logit(true_rate * expit(log_odds[:, ~covered].astype(np.float64)))

    strengths = normal_scores(weights[listed])
    weight_slope = support.slope(strengths, expected=0.5)
    signs = prior.signs[regulators].toarray()
    agreements = (signs * evidence.directions[regulators])[listed]
    votes = np.tanh(agreements)
    sign_trust = float(votes.sum() / (np.abs(votes).sum() + _UNSIGNED_EDGES))
    listing = np.log((1 - true_rate) / (1 - false_rates)) * covered
    listing[listed] = (
        np.log(true_rate / false_rates[listed] * (1 + sign_trust * votes)) + weight_slope * strengths
    )

    usual = logit(expit(log_odds[:, genes]).mean(axis=1, keepdims=True).clip(1e-9, 1 - 1e-6))
    # The data has lowered such an edge's odds well below the usual, and left it more likely false than true.
    against = ((log_odds - usual < _CONTRADICTION) & (log_odds + listing < 0))[listed] & (
        support.credence > 0.5
    )
    rows, columns = (axis[against | (agreements < -_OPPOSITE_SIGN)] for axis in np.nonzero(listed))
    # A dense prior's false share is a guess, so it ranks edges but calibrates nothing.
    measured = support.credence >= _BELIEVED and plausible == 1 and known.sum() >= _FEWEST_FOR_PROBABILITIES
    findings = {
        "name": prior.name,
        "edges": int(listed.sum()),
        "support": round(support.effect, 3),
        "support_error": round(support.error, 3),
        "credence": round(support.credence, 3),
        "too_dense": plausible < 1,
        "true_rate": round(true_rate, 3),
        "false_rate": float(f"{false_rates[:, genes].mean():.3g}"),
        "weight_slope": round(weight_slope, 3) if strengths.any() else None,
        "sign_agreement": round((1 + sign_trust) / 2, 3) if agreements.any() else None,
        "contributions": chances.contributions,
        "contradicted": np.column_stack(
            [problem.regulators[regulators[rows]], problem.genes[columns]]
        ).tolist(),
    }
    slope, intercept = chances.calibration
    profiles = spectrum.profiles(spectrum.values.mean())
    directions = in_typical_sizes(signs.astype(np.float32) @ profiles @ profiles.T, 1, 0)
    return Lesson(
        regulators,
        log_odds,
        listing,
        directions,
        (slope, intercept + np.log(plausible)),
        support,
        measured,
        findings,
    )


def join_lessons(unaided: Array, lessons: list[Lesson]) -> Array:
    """Every pair's log-odds. As the priors' credence falls to 0, this becomes `unaided`."""
    others = unaided + np.float32(np.log(_usual_rate(unaided)))
    if lessons:
        best = max(lessons, key=lambda lesson: lesson.sway * len(lesson.regulators))
        slope, intercept = map(float, best.calibration)
        # The line is drawn through the covered regulators, so it needs a number of them.
        others += (
            best.sway
            * _enough(len(best.regulators), _FEW_REGULATORS)
            * (slope * unaided + intercept - others)
        )
    learned, listing = np.zeros_like(others), np.zeros_like(others)
    mass, sway = np.zeros((2, len(others), 1), np.float32)
    for lesson in lessons:
        rows, belief = lesson.regulators, lesson.sway
        # The lessons draw on the same expression data, so they are averaged; the listings add up.
        learned[rows] += belief * lesson.log_odds
        listing[rows] += np.maximum(lesson.support.credence * lesson.listing, belief * lesson.listing)
        mass[rows] += belief
        sway[rows] = np.maximum(sway[rows], belief)
    return sway * learned / np.maximum(mass, 1e-30) + (1 - sway) * others + listing
