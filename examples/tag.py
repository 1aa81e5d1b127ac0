"""Find the entities in a sentence whose names are not in the example corpus."""

import sys

from bondner import Tagger

SENTENCE = "In Porto we ate enchiladas with marjoram and celery, and then flew to Nairobi."

print(SENTENCE)
for entity in Tagger.load(sys.argv[1]).entities(SENTENCE):
    print(f"  {entity.label:10} {entity.text}  ({entity.score:.2f})")
