"""A port for a program that must be told one."""

import socket


def free_port():
    """The port is left in TIME_WAIT. For a minute the system gives it to no other test, but a server may ask for it."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        server.accept()[0].close()
        return server.getsockname()[1]
