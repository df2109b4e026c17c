"""Keeping passwords out of messages, whoever reads them."""

import re

PASSWORD = re.compile(
    r"(postgres[\w+]{0,20}:/{1,3}[^:/@]{0,200}:).{0,1000}(?=@)"
    r"|(://[^:/@\s]{0,200}:)\S{0,1000}(?=@)"
    r"|(password ?= ?)(?:'[^']*'|[^\s&]+)",
    re.IGNORECASE,
)


def without_passwords(message: str) -> str:
    """Mask the passwords in any URLs and connection strings.

    Args:
        message: Text that is about to be shown or logged.
    """
    return PASSWORD.sub(r"\1\2\3***", message)
