"""Self-training steps beside the BOND reference's, and the memory that training takes.

The encoder has roberta-base's shape and random weights, so only --data downloads anything.
"""

import argparse
import copy
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import synthetic
from benchmarks.common import BONDNER, Cost, measured, publish
from corpora import Sentence, Span, read_labels, write_labels

BATCH, PADDED_LENGTH, EPSILON = 16, 128, 0.9


def save_encoder(folder: Path, **settings: float) -> None:
    import transformers

    transformers.logging.disable_progress_bar()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *synthetic.SYLLABLES]
    transformers.BertTokenizer(vocab={w: n for n, w in enumerate(words)}).save_pretrained(folder)
    config = transformers.BertConfig(vocab_size=50_265, max_position_embeddings=514, **settings)
    transformers.BertModel(config).save_pretrained(folder)


def write_corpus(path: Path, words: int) -> None:
    """Write sentences of 4 to 36 subwords, about as long as those of CoNLL03."""
    chance = random.Random(0)
    tokens = (
        chance.choices(synthetic.SYLLABLES, k=chance.randint(4, 36)) for _ in range(words // 20)
    )
    write_labels((Sentence.from_tokens(own, [Span(0, 1, "X")]) for own in tokens), path)


def reference(labels: str, encoder: str, steps: int, device: str) -> None:
    """The reference's loop: all padded to 128, all weights trained, the teacher at every step."""
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    student = transformers.AutoModelForTokenClassification.from_pretrained(encoder, num_labels=3)
    student.to(device).train()
    teacher = copy.deepcopy(student).eval()
    optimiser = torch.optim.AdamW(student.parameters(), lr=1e-5)
    texts = [sentence.text for sentence in read_labels(labels)]
    for step in range(steps):
        batch = tokenizer(
            random.sample(texts, BATCH),
            padding="max_length",
            max_length=PADDED_LENGTH,
            return_tensors="pt",
        ).to(device)
        if step < steps // 2:
            loss = student(**batch, labels=torch.zeros_like(batch["input_ids"])).loss
        else:
            with torch.no_grad():
                probabilities = teacher(**batch).logits.softmax(dim=-1)
                soft = probabilities**2 / probabilities.sum(dim=(0, 1))
                soft /= soft.sum(dim=-1, keepdim=True)
            chosen = (soft.amax(dim=-1) > EPSILON) * batch["attention_mask"]
            loss = -(
                chosen * (soft * student(**batch).logits.log_softmax(dim=-1)).sum(dim=-1)
            ).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    student.save_pretrained(Path(labels).with_name("reference"))


def main(arguments: argparse.Namespace, folder: Path) -> None:
    labels, encoder = folder / "labels.conll", folder / "encoder"
    save_encoder(encoder)

    def train(labels: Path, encoder: object, steps: int) -> Cost:
        options = ["--method", "bond", "--max-steps", steps, "--device", "cpu"]
        output = ["-o", folder / "model", "--force"]
        return measured(*BONDNER, "train", labels, "--encoder", encoder, *options, *output)

    def ours(words: int, steps: int) -> Cost:
        write_corpus(labels, words)
        return train(labels, encoder, steps)

    if "steps" in arguments.tables:
        fast = ours(20_000, arguments.steps)
        call = f"reference{(str(labels), str(encoder), arguments.steps, 'cpu')!r}"
        slow = measured(sys.executable, "-c", f"from benchmarks.training_speed import *; {call}")
        costs = {"The reference's loop": slow, "`--method bond`": fast}
        rows = [
            [n, f"{c.seconds / arguments.steps:.2f}", f"{slow.seconds / c.seconds:.1f}"]
            for n, c in costs.items()
        ]
        header = [f"{arguments.steps} steps", "Seconds a step", "Times as fast"]
        publish("speed.md", "steps on cpu", header, rows)
    if "memory" in arguments.tables:
        costs = {f"{words:,} words, 6 steps": ours(words, 6) for words in (200_000, 10_000_000)}
        if arguments.data:
            conll = arguments.data.resolve() / "benchmarks" / "conll03" / "train.distant.conll"
            costs["CoNLL03 with roberta-base, 32 steps"] = train(conll, "roberta-base", 32)
        rows = [[name, f"{cost.megabytes:,.0f} MB"] for name, cost in costs.items()]
        publish("speed.md", "training memory", ["Corpus", "Peak memory"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["steps", "memory"])
    parser.add_argument("--steps", type=int, default=40, help="half of them in each stage")
    parser.add_argument("--data", type=Path, help="also measure memory on CoNLL03")
    with TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
