"""`read_page` in a process of its own. It answers questions on stdin until that closes."""

import gc
import sys
from typing import BinaryIO

import msgspec

from sitemapper.extract.document import Document
from sitemapper.extract.page import read_page
from sitemapper.model.facts import Reading
from sitemapper.model.parse_options import ParseOptions

LENGTH_BYTES = 4


class ParseJob(msgspec.Struct, array_like=True):
    url: str
    status: int
    headers: dict[str, list[str]]
    body: bytes
    parse_options: ParseOptions
    fault: str | None


def frame(message: ParseJob | Reading | None) -> bytes:
    packed = msgspec.msgpack.encode(message)
    return len(packed).to_bytes(LENGTH_BYTES) + packed


def answer(asked: ParseJob, rendered: Document | None = None) -> Reading:
    return read_page(
        asked.url, asked.status, asked.headers, asked.body, asked.parse_options, fault=asked.fault, rendered=rendered
    )


def serve(questions: BinaryIO, answers: BinaryIO) -> None:
    """The first answer, to no question, says that it is ready. None stands for a page that raised."""
    decode, reply = msgspec.msgpack.Decoder(ParseJob).decode, frame(None)
    while True:
        answers.write(reply)
        answers.flush()
        if not (length := int.from_bytes(questions.read(LENGTH_BYTES))):
            return
        asked = decode(questions.read(length))
        try:
            reply = frame(answer(asked))
        except Exception:  # the asker reads the page itself, and so gets the exception
            reply = frame(None)


if __name__ == "__main__":
    gc.set_threshold(20_000)  # a page makes thousands of short-lived objects
    with open(sys.stdout.fileno(), "wb", closefd=False) as buffered:  # whatever PYTHONUNBUFFERED says
        serve(sys.stdin.buffer, buffered)
