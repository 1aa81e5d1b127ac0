"""The one rule for outputs: a command replaces only its own, and only while it is unedited."""

from corpora.outputs.receipts import is_copy_of_output, receipt_for, write_receipt
from corpora.outputs.rule import check_output, locked, refuse_replacing_input, writing
