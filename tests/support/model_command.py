"""A program for the `command` provider: it posts its standard input to a `FakeModel` and prints the reply.

Usage: python -I -S model_command.py PORT
"""

import socket
import sys


def main(port):
    prompt = sys.stdin.buffer.read()
    # Importing http.client would take longer than everything else that this program does.
    with socket.create_connection(("127.0.0.1", int(port))) as connection:
        connection.sendall(b"POST /command HTTP/1.0\r\ncontent-length: %d\r\n\r\n%s" % (len(prompt), prompt))
        headers, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    sys.stdout.buffer.write(body)
    return int(not headers.startswith(b"HTTP/1.0 200"))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
