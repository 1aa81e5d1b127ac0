"""Pretrained models as they come, for the guesser to ask. Importing this imports torch."""

from ner.model.devices import choose_device, has_unused_gpu
from ner.model.encoder import Vocabulary, check_encoder
from ner.pretrained.embedder import Embedder
from ner.pretrained.masked import MaskedModel
from ner.pretrained.taggers import gliner_tagger, token_classifier
