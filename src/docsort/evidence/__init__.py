"""The theory of evidence: pure maths, with no notion of a document."""

from docsort.evidence.weights import Beliefs, Weights

__all__ = ["Beliefs", "Weights"]
