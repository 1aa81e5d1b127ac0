"""Fetching a dump into the cache folder. A broken download continues where it stopped."""

import hashlib
import re
import shutil
from pathlib import Path

import requests

from corpora import BondnerError
from corpora.runtime import BusyError, PassingError, log, progress, with_retries
from gazetteers.options import WikidataOptions, cache_folder
from gazetteers.sources.wikidata import service

_BLOCK_BYTES = 1 << 16
_USUAL_BYTES_AN_HOUR = 5e6 * 3600  # Wikimedia's own host; mirrors are faster.


def download(url: str, options: WikidataOptions) -> Path:
    name = re.sub(r"[^\w.-]", "_", url.partition("?")[0].rpartition("/")[2])[-80:]
    path = (
        cache_folder() / "dumps" / hashlib.sha256(url.encode()).hexdigest()[:12] / (name or "dump")
    )
    if path.exists():
        log.info("Using the copy of %s in %s; delete it to fetch a newer one.", url, path)
        return path
    if options.offline:
        raise BondnerError(f"{url} has not been downloaded, and --offline forbids that")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.part")
    partial.touch()
    agent = service.user_agent(options.contact)
    try:
        while not with_retries(lambda: _fetch_some(url, partial, agent)):
            log.info("The download broke off; continuing.")
    except PassingError as failure:
        raise BondnerError(f"cannot download {url} ({failure}). A rerun resumes") from None
    return partial.replace(path)


def _fetch_some(url: str, partial: Path, agent: str) -> bool:
    """Say whether the file is whole. A try that added to it has not failed."""
    had = partial.stat().st_size
    try:
        _fetch_rest(url, partial, agent)
    except requests.RequestException as error:
        if partial.stat().st_size > had:
            return False
        raise PassingError(error) from None
    return True


def _fetch_rest(url: str, partial: Path, agent: str) -> None:
    version_file = partial.with_name("version")
    headers = {"User-Agent": agent, "Accept-Encoding": "identity"}
    if had := partial.stat().st_size:
        headers["Range"] = f"bytes={had}-"
        # "latest" changes every week: If-Range keeps two dumps from being spliced.
        if version_file.exists() and (version := version_file.read_text()):
            headers["If-Range"] = version
    with requests.get(url, headers=headers, stream=True, timeout=(4, 60)) as response:
        if response.status_code == 403:
            raise service.refusal(url, next(response.iter_content(_BLOCK_BYTES), b""))
        if response.status_code == 416:
            if response.headers.get("Content-Range") == f"bytes */{had}":
                return
            partial.write_bytes(b"")
        if not response.ok and (wait := response.headers.get("Retry-After")):
            raise BusyError(f"status {response.status_code}", url, wait)
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        size, is_rest = int(length) if length.isdecimal() else None, response.status_code == 206
        _check_room(partial, size or 0, 0 if is_rest else had)
        if had and not is_rest:
            log.warning(
                "%s has changed, or cannot be resumed; starting again. A dated dump would not.",
                url,
            )
        with partial.open("ab" if is_rest else "wb") as file:
            if not is_rest:
                found = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
                version_file.write_text(found)
            with progress("Downloading", "bytes", size) as advance:
                for block in response.iter_content(_BLOCK_BYTES):
                    advance(file.write(block))


def _check_room(partial: Path, size: int, freed: int) -> None:
    if size > (free := shutil.disk_usage(partial.parent).free + freed):
        raise BondnerError(
            f"the download needs {size / 1e9:.1f} GB, but {partial.parent} has {free / 1e9:.1f} GB "
            "free. Set BONDNER_CACHE_DIR to a larger disk, or pipe the dump into --from -"
        )
    if (hours := size / _USUAL_BYTES_AN_HOUR) > 0.5:
        log.warning(
            "%.0f GB may take %.1f hours from Wikimedia's own host; its mirrors are faster.",
            *(size / 1e9, hours),
        )
