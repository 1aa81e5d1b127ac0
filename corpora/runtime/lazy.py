"""Public names whose modules are imported on first use."""

from collections.abc import Callable
from importlib import import_module


def lazy_names(package: str, **modules: str) -> Callable[[str], object]:
    """Make a package's `__getattr__`, given the module that holds each name."""

    def get(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return get


def public_names(package: str, *others: str) -> Callable[[str], object]:
    """Make a `__getattr__` that finds a name in the `__all__` of the first package to have it."""

    def get(name: str) -> object:
        for module in map(import_module, () if name.startswith("_") else others):
            if name in module.__all__:
                return getattr(module, name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get
