"""Write `api.md` from the docstrings of the public names: `python -m docs.reference`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import bondner

PAGE = Path(__file__).with_name("api.md")
OPENING = """# API reference

Every public name of `bondner`, from its docstring. [Python](python.md) has an overview.
"""
# Users get these from other calls, and never make them.
NOT_CALLED = (bondner.Tagger, bondner.Trust, bondner.BondnerError)


def page() -> str:
    return "\n".join([OPENING, *(_entry(name, thing) for name, thing in public())])


def public() -> Iterator[tuple[str, object]]:
    """A method is public if its docstring explains its parameters."""
    for name in sorted(bondner.__all__, key=lambda name: (name[0].isupper(), name)):
        yield name, (thing := getattr(bondner, name))
        members = {key: getattr(thing, key) for key in vars(thing) if key[0] != "_"}
        for key, member in members.items():
            if inspect.isroutine(member) and "Args:" in (member.__doc__ or ""):
                yield f"{name}.{key}", member


def parameters(thing: object) -> list[inspect.Parameter]:
    every = () if thing in NOT_CALLED else inspect.signature(thing).parameters.values()
    return [parameter for parameter in every if parameter.name != "self"]


def explained(thing: object) -> dict[str, str]:
    listed = re.findall(
        r"^    (\w+): (.*(?:\n        .*)*)", inspect.getdoc(thing).partition("Args:")[2], re.M
    )
    return {name: " ".join(text.split()) for name, text in listed}


def _entry(name: str, thing: object) -> str:
    summary, texts = inspect.getdoc(thing).partition("Args:")[0].strip(), explained(thing)
    rows = (f"| `{p.name}` | {_default(p)} | {texts[p.name]} |\n" for p in parameters(thing))
    table = "\n| Parameter | Default | Meaning |\n|---|---|---|\n" * bool(texts) + "".join(rows)
    return f"{'###' if '.' in name else '##'} `{name}`\n\n{summary}\n{table}"


def _default(parameter: inspect.Parameter) -> str:
    value = parameter.default
    if value is parameter.empty:
        return "Required"
    is_plain = value is None or isinstance(value, bool | int | float | str) or value == ()
    return f"`{value!r}`" if is_plain and type(value).__module__ == "builtins" else ""


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
