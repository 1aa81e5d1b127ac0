"""The model card."""

import json
from pathlib import Path

from ner.data.dataset import Dataset
from ner.model.folder import LOG_FILE, MANIFEST, Manifest, shareable


def model_card(manifest: Manifest, data: Dataset) -> str:
    encoder = shareable(manifest.settings)["encoder"]
    base = (
        ""
        if Path(manifest.settings["encoder"]).exists()
        else f"base_model: {json.dumps(encoder)}\n"
    )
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
from transformers import pipeline

tagger = pipeline("token-classification", "THIS_FOLDER", aggregation_strategy="first")
```

A word's tag is that of its first subword. Labels made from a knowledge base carry its gaps and
biases into the model: check it on your own text before you rely on it.

`{MANIFEST}` holds the settings, versions and data hash, and `{LOG_FILE}` the losses.
"""
