"""From evidence to labels: features, the label model and the decoder."""

from kbmatch.model.block import Block
from kbmatch.model.decoder import Decision, Decoded
from kbmatch.model.fitting import Sample, fitted
from kbmatch.model.label_model import LabelModel
from kbmatch.model.weights import Weights
