"""The model card."""

import json
from importlib.resources import files
from pathlib import Path

from corpora.text import STOPS, UNSPACED, word_pattern
from ner.data.dataset import Dataset
from ner.data.windows import WindowCutter
from ner.model.folder import LOG_FILE, MANIFEST, Manifest, shareable


def model_card(manifest: Manifest, data: Dataset) -> str:
    encoder = shareable(manifest.settings)["encoder"]
    base = (
        ""
        if Path(manifest.settings["encoder"]).exists()
        else f"base_model: {json.dumps(encoder)}\n"
    )
    recipe = (files("ner.model") / "recipe.py.txt").read_text(encoding="utf-8")
    counts = "\n".join(f"| {name} | {data.span_counts[name]:,} |" for name in manifest.types)
    return f"""---
library_name: transformers
pipeline_tag: token-classification
{base}tags: [bondner, distant-supervision]
---

# Named-entity tagger

bondner trained this model from `{encoder}`, by the `{manifest.settings["method"]}` method, in
{manifest.steps:,} steps on {data.word_count:,} words.

| Type | Spans in the training labels |
|---|---|
{counts}

```sh
bondner predict THIS_FOLDER text.txt
```

```python
{recipe}```

With transformers alone, that gives bondner's entities for a text of any length. A plain pipeline
cuts words at spaces, so it differs around punctuation.
Only bondner applies the type set's patterns.

Labels made from a knowledge base carry its gaps and biases into the model: check it on your own
text before you rely on it.

`{MANIFEST}` holds the settings, versions and data hash, and `{LOG_FILE}` the losses.
"""


def reading_rules(manifest: Manifest, cutter: WindowCutter) -> dict[str, object]:
    """What the card's recipe needs from the model's own config."""
    kept = ("max_length", "passage_words", "joins_touching")
    text = {
        "word": word_pattern(manifest.language),
        "stops": STOPS,
        "unspaced": f"[{UNSPACED}]",
        "line_break": cutter.line_break,
    }
    return text | {name: getattr(manifest, name) for name in kept}
