"""What Word's files and Excel's share: each is a ZIP archive of XML."""

from zipfile import ZipFile

from corpora.formats.source import Fit, Source

_ZIP = b"PK\x03\x04"


def fit(source: Source, suffixes: tuple[str, ...], main_part: bytes) -> Fit:
    is_named = source.suffix in suffixes or main_part in source.opening
    return Fit.YES if source.opening.startswith(_ZIP) and is_named else Fit.NO


def refuse_if_large(source: Source, archive: ZipFile, names: list[str], limit: int) -> None:
    """The stated sizes can be trusted, since `zipfile` reads no further."""
    if sum(archive.getinfo(name).file_size for name in names) > limit:
        raise source.error(None, f"its text unpacks to more than the limit of {limit:,} bytes")
