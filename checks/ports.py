"""Loopback ports for servers that cannot choose their own, or that must come back on the same one."""

import atexit
import socket


def reserve_port() -> int:
    """Gives a port that a server may listen on, and that the kernel hands to nobody else until we exit.

    The socket that holds it never listens, so connections are refused while the server is down.
    """
    holder = socket.socket()
    atexit.register(holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return int(holder.getsockname()[1])
