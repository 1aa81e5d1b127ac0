"""Putting a model on the Hugging Face Hub."""

from corpora import BondnerError
from corpora.io import StrPath
from ner.model import folder

_OF_AN_EMPTY_REPOSITORY = {".gitattributes"}


def push_to_hub(model: StrPath, name: str, *, public: bool = False, force: bool = False) -> str:
    """Upload a model or its export, and give its address. The token is that of `hf auth login`.

    A model holds its type set's examples, and may have learnt names from your text.

    Args:
        model: A model folder.
        name: The repository, as `OWNER/NAME`. It is made if need be.
        public: Let anyone download it. Without this, a public repository is refused.
        force: Replace a model that is there.
    """
    from huggingface_hub import HfApi

    path, hub = folder.find_model(model), HfApi()
    try:
        address = hub.create_repo(name, private=not public, exist_ok=True)
        found = hub.model_info(address.repo_id)
        if not public and not found.private:
            raise BondnerError(f"{name} is public. Choose another name, or pass --public")
        if (
            not force
            and {file.rfilename for file in found.siblings or ()} - _OF_AN_EMPTY_REPOSITORY
        ):
            raise BondnerError(f"{name} is not empty. Choose another name, or pass --force")
        hub.upload_folder(
            repo_id=address.repo_id,
            folder_path=path,
            allow_patterns=list(folder.MODEL_FILES),
            delete_patterns=list(folder.WEIGHTS_FILES),
            commit_message="Add a bondner tagger",
        )
    except BondnerError:
        raise
    except Exception as error:  # The hub's client has errors of many kinds.
        cause = " ".join(str(error).split())[:300]
        raise BondnerError(f"cannot push to {name} ({cause}). Has `hf auth login` run?") from error
    return str(address)
