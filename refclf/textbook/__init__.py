"""The notes as code, in their order. Read the files in this one:

    linalg          lists as vectors
    decision        4.2.1  the Bayes rule
    links           4.2.1  expit and logit
    losses          4.2.1  the cross-entropy, and 4.2.2's hinge
    logistic        4.2.1  logistic regression, by Newton's method
    generative      4.2.1  prior times density
    hyperplane      9.1.1  sides, distances and margins
    perceptron      4.2.2  some separating plane
    hard_margin     9.1.3  the widest one
    soft_margin     4.2.2  slack, by subgradient descent
    kernels         4.2.2  inner products of features
    dual            4.2.2  the alphas, one at a time or by SMO

`checks` only refuses bad input. Fractions in give fractions out, wherever no exp, log or square
root enters. A name in square brackets is a claim of the notes, with a proof in proofs/.

This folder and errors.py, beside it, are a whole library: they need nothing else of refclf.
"""

from .decision import bayes_decision, expected_loss
from .dual import coordinate_steps, dual_objective, kernel_score, smo_steps
from .generative import class_priors, kernel_density, normal_density, posterior
from .hard_margin import maximal_margin
from .hyperplane import Hyperplane
from .kernels import RBF, Linear, Polynomial, gram
from .links import expit, logit, softmax, softplus
from .logistic import logistic_objective, newton_steps
from .losses import cross_entropy, cross_entropy_from_logit, hinge, kl_divergence, zero_one_loss
from .perceptron import perceptron_steps
from .soft_margin import soft_margin_objective, subgradient_steps

__all__ = [
    "RBF",
    "Hyperplane",
    "Linear",
    "Polynomial",
    "bayes_decision",
    "class_priors",
    "coordinate_steps",
    "cross_entropy",
    "cross_entropy_from_logit",
    "dual_objective",
    "expected_loss",
    "expit",
    "gram",
    "hinge",
    "kernel_density",
    "kernel_score",
    "kl_divergence",
    "logistic_objective",
    "logit",
    "maximal_margin",
    "newton_steps",
    "normal_density",
    "perceptron_steps",
    "posterior",
    "smo_steps",
    "soft_margin_objective",
    "softmax",
    "softplus",
    "subgradient_steps",
    "zero_one_loss",
]
