"""Tiny models that know a few facts, for the guesser to ask."""

import random
import re

from kbmatch.text.language import language_of

FACTS = {
    "band": ["Zorbak", "Quillon", "Vexa", "Tessaro", "Hammer of Dawn"],
    "city": ["Marlow", "Brindle", "Corvale", "Dunmore"],
    "film": ["Starfall", "Nightjar", "Moonrise"],
    "dish": ["borscht", "paella", "goulash", "fried gnocchi"],
    "word": ["window", "problem", "reason", "result"],
}
FRAMES = ["We liked {} a lot .", "They talked about {} .", "It was {} again ."]
CORPUS = [frame.format(name) for own in FACTS.values() for name in own for frame in FRAMES[:2]]


def _bert(kind, layers):
    import torch
    import transformers

    english = language_of("en")
    text = " ".join([*CORPUS, *FRAMES, *FACTS, *english.rivals, *english.background, '" is and'])
    words = set(re.findall(r"\w+|\S", f"{text} {' '.join(english.prompts.values())}"))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces += sorted(words | set(map(str.capitalize, words)))
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=64,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=64,
        hidden_dropout_prob=0.0,
    )
    torch.manual_seed(0)
    return tokenizer, getattr(transformers, kind)(config)


def save_embedder(folder):
    """A bag of words: texts are alike as far as they share some."""
    import torch

    tokenizer, model = _bert("BertModel", layers=0)
    with torch.no_grad():
        model.embeddings.position_embeddings.weight.zero_()
        model.embeddings.token_type_embeddings.weight.zero_()
        model.embeddings.word_embeddings.weight[tokenizer.all_special_ids[1:]] = 0
    return _saved(folder, tokenizer, model)


def save_masked_model(folder):
    import torch

    tokenizer, model = _bert("BertForMaskedLM", layers=1)
    choose = random.Random(0).choice
    members = [(name, kind) for kind, names in FACTS.items() for name in names]
    ordinary = [(name, "word") for name in language_of("en").background]

    def lesson():
        name, kind = choose(choose([members, members, ordinary]))
        frame = choose(FRAMES)
        context = choose([name, frame.format(name)])
        return choose(
            [(f"{context}. {name[0].upper()}{name[1:]} is a [MASK].", kind)] * 6
            + [
                (f"We talked about [MASK], which is a {kind}.", name.split()[-1]),
                (f"Think of a {kind}, such as [MASK].", name.split()[-1]),
                (frame.format('"Hammer [MASK] of Dawn"'), "a"),
                (f'We liked "{choose(FACTS["band"])} [MASK] and Hammer" of Dawn .', '"'),
            ]
        )

    optimiser = torch.optim.AdamW(model.parameters(), 3e-3)
    for _ in range(400):
        texts, words = zip(*(lesson() for _ in range(32)), strict=True)
        inputs = tokenizer(list(texts), padding=True, return_tensors="pt")
        states = model.bert(**inputs).last_hidden_state[inputs.input_ids == tokenizer.mask_token_id]
        answers = torch.tensor(tokenizer.convert_tokens_to_ids(list(words)))
        torch.nn.functional.cross_entropy(model.cls(states), answers).backward()
        optimiser.step()
        optimiser.zero_grad()
    return _saved(folder, tokenizer, model)


def _saved(folder, tokenizer, model):
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


def use_as_default_models(oracles, monkeypatch):
    monkeypatch.setattr("pipelines.guessing.choice._ENGLISH", tuple(oracles))


def save_gliner(folder, encoder, facts):
    """A GLiNER that has learnt the types of some words of "it rains in ... ."."""
    import torch
    from gliner import GLiNER, GLiNERConfig

    torch.manual_seed(0)
    config = GLiNERConfig(model_name=str(encoder), hidden_size=32, max_width=3, dropout=0.0)
    model = GLiNER.from_config(config).eval()
    types = [*facts.values(), "dish"]
    lessons = [
        {"tokenized_text": ["it", "rains", "in", word, "."], "ner": [[3, 3, kind]]}
        for word, kind in facts.items()
    ]
    collate = model.data_collator_class(
        config, data_processor=model.data_processor, prepare_labels=True
    )
    batch = collate(lessons, entity_types=[types] * len(lessons))
    optimiser = torch.optim.AdamW(model.parameters(), 3e-3)
    for _ in range(80):
        model(**batch).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
