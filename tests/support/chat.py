"""Chat models for the tests: scripted ones behind HTTP, and a tiny one for llama.cpp."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import requests

from tests.support.servers import Reply, Server

ANSWER = '{"entities":[{"id":0,"text":"Zorbak","type":"band","occurrence":0}]}'


def completion(content, finish="stop", **more):
    choice = {"message": {"content": content}, "finish_reason": finish}
    return Reply(200, json.dumps({"choices": [choice], **more}).encode())


def error(status, message, **more):
    return Reply(status, json.dumps({"error": {"message": message, **more}}).encode())


def asked(body):
    return json.loads(body["messages"][-1]["content"])


def entities_for(body, facts):
    return [
        {"id": row["id"], "text": text, "type": kind}
        for row in asked(body)
        for text, kind in facts
        if text in row["text"]
    ]


def knowing(*facts):
    def answer(body):
        content = json.dumps({"entities": entities_for(body, facts)})
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        return completion(f"```json\n{content}\n```", usage=usage)

    return answer


class ChatServer(Server):
    """`answer` gets each request's body."""

    def __init__(self, answer, model="small"):
        self.model = model

        def route(request):
            if request.command == "GET":
                return Reply(200, json.dumps({"data": [{"id": self.model}]}).encode())
            return answer(json.loads(request.body))

        super().__init__(route)

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.requests if request.body]

    @property
    def texts(self):
        return [row["text"] for body in self.bodies for row in asked(body)]


def save_gguf(path):
    """A Llama whose layer does nothing. It says `ANSWER`, and then stops."""
    import gguf

    kinds, width = gguf.TokenType, 32
    tokens = ["<unk>", "<s>", "</s>", ANSWER, *(f"<0x{byte:02X}>" for byte in range(256))]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(width)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.UNKNOWN, *[kinds.CONTROL] * 2, kinds.NORMAL, *[kinds.BYTE] * 256])
    states, words = np.zeros((2, len(tokens), width), np.float32)
    states[:, 0], states[3] = 1, np.eye(width)[1]
    words[3, 0] = words[2, 1] = 10
    tensors = {"token_embd": states, "output": words}
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        tensors[name] = np.ones(width, np.float32)
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        tensors[f"blk.0.{name}"] = np.zeros((width, width), np.float32)
    for name, tensor in tensors.items():
        writer.add_tensor(f"{name}.weight", tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def llama_server(model):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "-m", model, "--port", str(port), "--threads", "1", "--offline"]
    with subprocess.Popen([*command, "--chat-template", "chatml", "--log-disable"]) as server:
        try:
            while not _is_healthy(port):
                assert server.poll() is None
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _is_healthy(port):
    try:
        return requests.get(f"http://127.0.0.1:{port}/health").ok
    except requests.ConnectionError:
        return False
