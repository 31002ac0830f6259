"""The vocabulary that Poulain d'Andecy et al. compare their growing one with: chosen beforehand by TF-IDF."""

import math
from collections import Counter
from collections.abc import Sequence

from docsort.features.pages import load
from docsort.methods import TrainingExample
from docsort.methods.a2ing.classifiers import page_terms

TERMS_PER_TYPE = 12  # The paper's fixed vectors have 277 terms for 24 types, and 292 for 25.


def tf_idf_vocabulary(examples: Sequence[TrainingExample], per_type: int = TERMS_PER_TYPE) -> list[str]:
    """Each type's best terms, by how many of its pages have them times how rare they are among all pages."""
    frequencies: dict[str, Counter[str]] = {}
    for example in examples:
        frequencies.setdefault(example.type, Counter()).update(page_terms(load(example.features)[0]))
    overall = sum(frequencies.values(), Counter())
    chosen = []
    for own in frequencies.values():
        weights = Counter({term: own[term] * math.log(len(examples) / overall[term]) for term in own})
        chosen += [term for term, _ in weights.most_common(per_type)]
    return list(dict.fromkeys(chosen))
