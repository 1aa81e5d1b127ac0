"""A toy language, and encoders small enough to learn it in seconds."""

import random

from corpora import Sentence, Span

PEOPLE = ["Ada Quill", "Bo Tern", "Cy Wren", "Di Lark", "Ed Finch", "Flo Swift"]
PLACES = ["Oslo", "Lima", "Cairo", "Quito", "Perth", "Delhi"]
FRAMES = ["PER visited LOC .", "we met PER today .", "it rains in LOC .", "PER left LOC early ."]
WORDS = sorted({word for text in PEOPLE + PLACES + FRAMES for word in text.split()} | {"a", "b"})


def toy_sentences(count, seed=0):
    choose = random.Random(seed).choice
    sentences = []
    for _ in range(count):
        tokens, spans = [], []
        for word in choose(FRAMES).split():
            name = choose({"PER": PEOPLE, "LOC": PLACES}.get(word, [word])).split()
            if word in ("PER", "LOC"):
                spans.append(Span(len(tokens), len(tokens) + len(name), word))
            tokens += name
        sentences.append(Sentence.from_tokens(tokens, spans))
    return sentences


def save_encoder(folder, family="bert"):
    import tokenizers
    import torch
    import transformers

    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": 66,
        "hidden_dropout_prob": 0.02,
    }
    if family == "bert":
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "##s", *WORDS]
        vocabulary = {piece: number for number, piece in enumerate(pieces)}
        tokenizer = transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False)
        config = transformers.BertConfig(vocab_size=len(tokenizer), **sizes)
    else:
        learner = tokenizers.ByteLevelBPETokenizer()
        special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        learner.train_from_iterator([" " + " ".join(WORDS)] * 2, 330, special_tokens=special)
        folder.mkdir(parents=True, exist_ok=True)
        learner.save_model(str(folder))
        tokenizer = transformers.RobertaTokenizer.from_pretrained(folder)
        config = transformers.RobertaConfig(vocab_size=len(tokenizer), **sizes)
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    # As in a pretrained encoder, the word must weigh more than its position.
    torch.nn.init.normal_(model.get_input_embeddings().weight)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
