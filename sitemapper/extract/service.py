"""`read_page` in a process of its own. It answers requests on stdin, a socket, until that closes."""

import socket
import sys

import msgspec

from sitemapper.extract.document import Document
from sitemapper.extract.page import read_page
from sitemapper.facts import Reading
from sitemapper.wanted import Wanted

LENGTH_BYTES = 4


class Question(msgspec.Struct, array_like=True):
    url: str
    status: int
    headers: dict[str, list[str]]
    body: bytes
    wanted: Wanted
    fault: str | None


def frame(message: Question | Reading | None) -> bytes:
    packed = msgspec.msgpack.encode(message)
    return len(packed).to_bytes(LENGTH_BYTES) + packed


def answer(asked: Question, rendered: Document | None = None) -> Reading:
    return read_page(
        asked.url, asked.status, asked.headers, asked.body, asked.wanted, fault=asked.fault, rendered=rendered
    )


def serve(connection: socket.socket) -> None:
    """The first answer, to no question, says that it is ready. None stands for a page that raised."""
    decode, questions = msgspec.msgpack.Decoder(Question).decode, connection.makefile("rb")
    connection.sendall(frame(None))
    while length := int.from_bytes(questions.read(LENGTH_BYTES)):
        asked = decode(questions.read(length))
        try:
            reply = frame(answer(asked))
        except Exception:  # the asker reads the page itself, and so gets the exception
            reply = frame(None)
        connection.sendall(reply)


if __name__ == "__main__":
    serve(socket.socket(fileno=sys.stdin.fileno()))
