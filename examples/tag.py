"""Find the entities in a sentence that is not in the example corpus."""

import sys

from bondner import Tagger

SENTENCE = (
    "On Tuesday, Ingrid Zabrowski of Halvorn Shipping Ltd flew from Tromsø to meet Peruvian buyers."
)

print(SENTENCE)
for entity in Tagger.load(sys.argv[1]).entities(SENTENCE):
    print(f"  {entity.label:5} {entity.text}  ({entity.score:.2f})")
