"""Kinds that are closed lists of words. The lists are Faker's."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from values.kinds.spelling import Spelling, any_of, region_of


def job_title(language: str) -> list[Spelling]:
    """Faker writes "Engineer, civil" for a civil engineer."""
    jobs = [
        " ".join(job.partition(" (")[0].split(", ")[::-1])
        for job in _provider("job", language).jobs
    ]
    heads = any_of(job.split()[-1] for job in jobs if job.split()[-1].isalpha())
    return [
        (rf"(?:\p{{Lu}}\p{{L}}+ ){{1,2}}(?=\p{{Lu}})(?i:{heads})", 0.6),
        (f"(?i:{any_of(jobs)})", 0.7),
        (f"(?i:{heads})", 0.4),
    ]


def colour(language: str) -> list[Spelling]:
    basic = ["red", "orange", "brown", "pink", "grey"] if language.startswith("en") else []
    return [(f"(?i:{any_of([*_provider('color', language).safe_colors, *basic])})", 0.75)]


def _provider(subject: str, language: str) -> Any:
    local = f"faker.providers.{subject}.{language.partition('-')[0]}_{region_of(language)}"
    return import_module(local if find_spec(local) else f"faker.providers.{subject}").Provider
