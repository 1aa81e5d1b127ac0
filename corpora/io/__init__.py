"""Bytes and text in, and whole files out."""

from corpora.io.decoding import read_lines, refuse_other_than_text
from corpora.io.locks import exclusive_lock, scratch_folder
from corpora.io.output import binary_output, inert, replacing, text_output
from corpora.io.streams import STANDARD_INPUT, StrPath, display_name, format_suffix, read_blocks
from corpora.io.toml import TomlFile
