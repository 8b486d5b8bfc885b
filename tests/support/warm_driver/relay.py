"""Connects its standard streams to the warm driver. If that declines, it becomes a driver of its own."""

import json
import os
import signal
import socket
import sys
import threading


def send_input(driver):
    try:
        while data := os.read(0, 1 << 16):
            driver.sendall(data)
    finally:
        driver.shutdown(socket.SHUT_WR)


def is_accepted(driver, address):
    greeting = json.dumps({"folder": os.getcwd(), "environment": dict(os.environ)}).encode()  # noqa: PTH109 - a slow import
    try:
        driver.connect(address)
        driver.sendall(len(greeting).to_bytes(4, "little") + greeting)
        return driver.recv(1) == b"y"
    except OSError:
        return False


def main(address, node, *arguments):
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # as a driver does
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # a client that was killed ends us without a traceback
    driver = socket.socket(socket.AF_UNIX)
    if not is_accepted(driver, address):
        os.execv(node, [node, *arguments])
    threading.Thread(target=send_input, args=(driver,), daemon=True).start()
    while data := driver.recv(1 << 16):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
