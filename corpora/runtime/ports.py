"""A server's port."""

import socket

from corpora.runtime.errors import BondnerError


def listening(host: str, port: int) -> socket.socket:
    """Take the port before the slow work, so that a busy one is refused at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError):
        raise BondnerError(
            f"port {port} of {host} is busy, or closed to you; pass another --port"
        ) from None
    # Or each answer's body would wait 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
