"""Pushing to a mock of the Hub."""

import json
from pathlib import Path

import pytest

from tests.support.servers import Reply, Server


@pytest.fixture
def hub(monkeypatch):
    def answer(request):
        path, is_json = request.path.partition("?")[0], request.body.startswith(b"{")
        if path.endswith("/commit/main"):
            lines = map(json.loads, request.body.splitlines())
            server.files = [line["value"]["path"] for line in lines if line["key"] == "file"]
            reply = {"commitUrl": f"{address}/me/tagger/commit/1", "commitOid": "1"}
        elif path.endswith("/repos/create"):
            asked = json.loads(request.body)
            if server.is_private is None:
                server.is_private = asked.get("private") or asked.get("visibility") == "private"
            reply = {"url": f"{address}/me/tagger"}
        elif path.endswith("/preupload/main") and is_json:
            files = json.loads(request.body)["files"]
            reply = {"files": [f | {"uploadMode": "regular", "shouldIgnore": False} for f in files]}
        elif "/tree/" in path:
            reply = []
        else:
            siblings = [{"rfilename": name} for name in server.files]
            reply = {
                "id": "me/tagger",
                "private": server.is_private,
                "siblings": siblings,
                "sha": "0",
            }
        return Reply(200, json.dumps(reply).encode())

    with Server(answer) as server:
        address, server.files, server.is_private = server.url.removesuffix("/query"), [], None
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", True)
        monkeypatch.setenv("HF_TOKEN", "token")
        yield server


def test_a_model_is_pushed_privately_and_only_once(bondner, model, hub):
    done = bondner("export", model, "--hub", "me/tagger")
    assert (done.out.strip().endswith("/me/tagger"), hub.is_private) == (True, True), done.err
    assert set(hub.files) == {file.name for file in Path(model).iterdir() if file.is_file()}
    assert "--force" in bondner("export", model, "--hub", "me/tagger").err


def test_a_public_repository_takes_it_only_if_asked(bondner, model, hub):
    hub.is_private = False
    assert "is public" in bondner("export", model, "--hub", "me/tagger", "--force").err
    assert not hub.files
    assert bondner("export", model, "--hub", "me/tagger", "--public").code == 0
