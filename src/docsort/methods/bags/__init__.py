"""The methods of Augereau et al. (2013): a bag of words, a bag of visual words, and two fusions."""

from docsort.methods.bags.fusion import Borda, Stacked
from docsort.methods.bags.histograms import VisualWords, Words
from docsort.methods.bags.model import BagsMethod

METHODS = {
    "bow": BagsMethod((Words,)),
    "bovw": BagsMethod((VisualWords,)),
    "borda": BagsMethod((Words, VisualWords), Borda),
    "stacked": BagsMethod((Words, VisualWords), Stacked),
}
