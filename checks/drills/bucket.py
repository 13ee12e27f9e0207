"""A stand-in for S3 on a loopback port, whose transfers a drill can stall and then let go."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from checks.calls import Call, Stored
from checks.load import metric, wait_until
from checks.server import PATIENCE, Reply, Server


@dataclass
class Stall:
    """Transfers of one method that stop just before their end."""

    method: str
    # The id of a record that is let through.
    spared: str
    # The paths of the transfers that have been caught.
    caught: list[str] = field(default_factory=list)
    over: threading.Event = field(default_factory=threading.Event)


class Bucket(ThreadingHTTPServer):
    """Keeps objects in memory. It checks no signature, and its listings are always empty."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.objects: dict[str, bytes] = {}
        self.modified = formatdate(usegmt=True)
        self.stall: Stall | None = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def solverd(self, *flags: str) -> Server:
        """Starts a server on this bucket, which does not give up on a stalled transfer."""
        env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.server_port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "testkey",
            "AWS_SECRET_ACCESS_KEY": "testsecret",
            "AWS_READ_TIMEOUT": f"{PATIENCE}s",
        }
        return Server(*flags, store="s3://bucket/prefix", env=env)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Bucket

    def do_HEAD(self) -> None:
        self.send_object_head()

    def do_GET(self) -> None:
        if "list-type=" in self.path:
            listing = b"<ListBucketResult></ListBucketResult>"
            self.send_head(200, len(listing))
            self.wfile.write(listing)
            return
        stall = self.catch()
        content = self.send_object_head()
        self.wfile.write(content[:-1])
        if stall:
            stall.over.wait()
        self.wfile.write(content[-1:])

    def do_PUT(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if stall := self.catch():
            stall.over.wait()
        self.server.objects[self.path] = content
        self.send_head(200, 0)

    def do_DELETE(self) -> None:
        self.server.objects.pop(self.path, None)
        self.send_head(204, 0)

    def catch(self) -> Stall | None:
        """The stall that this transfer is caught in, if any."""
        stall = self.server.stall
        if not stall or stall.method != self.command or stall.spared == self.path.rpartition("/")[2]:
            return None
        stall.caught.append(self.path)
        return stall

    def send_object_head(self) -> bytes:
        """Returns the content that the head announces."""
        content = self.server.objects.get(self.path)
        self.send_head(404 if content is None else 200, len(content or b""))
        return content or b""

    def send_head(self, status: int, length: int) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.send_header("Last-Modified", self.server.modified)
        self.send_header("ETag", '"0"')
        self.end_headers()

    def handle(self) -> None:
        # The server drops the download of a request that it refuses.
        with suppress(ConnectionError):
            super().handle()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


@contextmanager
def stalled_at_store(
    server: Server, bucket: Bucket, method: str, calls: Sequence[Call], spared: Stored
) -> Iterator[list[Future[Reply]]]:
    """Sends the calls at once. No transfer with this method ends during the block, but that of `spared`.

    The block starts once each call is stalled or queued, and all have their replies after it.
    """

    def have_settled() -> bool:
        unanswered = sum(not reply.done() for reply in replies)
        queued = max(metric(server, "requests_waiting") - queued_before, 0)
        return bool(stall.caught) and len(stall.caught) + queued >= unanswered

    queued_before = metric(server, "requests_waiting")
    bucket.stall = stall = Stall(method, spared.id)
    with ThreadPoolExecutor(len(calls)) as pool:
        replies = [pool.submit(call.send, server) for call in calls]
        try:
            wait_until(have_settled, "each call is stalled or queued")
            yield replies
        finally:
            bucket.stall = None
            stall.over.set()
