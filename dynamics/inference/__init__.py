"""What a paper needs of a fit: predictions, comparisons and cross-validation."""

from .compare import CRITERIA, ModelComparison, compare_models, drop_each
from .cross_validation import SDS, CrossValidation, cross_validate
from .form_scores import FormScores, score_forms
from .given_weights import GivenWeights
from .predict import Prediction, predict

__all__ = [
    "CRITERIA",
    "SDS",
    "CrossValidation",
    "FormScores",
    "GivenWeights",
    "ModelComparison",
    "Prediction",
    "compare_models",
    "cross_validate",
    "drop_each",
    "predict",
    "score_forms",
]
