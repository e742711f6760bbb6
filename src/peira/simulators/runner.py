"""The child process in which runs happen, so that a crash or a hang harms nothing else.

It reads pickles on standard input: first how to load the simulator, then one call after another.
An empty one dismisses it. If the input closes instead, its parent is gone, and it ends itself and
all that it started.
"""

import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from peira.errors import PeiraError
from peira.simulators.protocol import Failure, LostRunError

STDOUT, STDERR = "stdout.log", "stderr.log"


def describe(error: BaseException) -> str:
    """An exception as the one-line cause of a failure."""
    message = " ".join(str(error).split())[:300]
    return type(error).__name__ + (f": {message}" if message else "")


def _listen(requests: IO[bytes], inbox: "queue.SimpleQueue[bytes]") -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(message := pickle.load(requests))
            if not message:
                return
    try:
        from peira.simulators.strays import MARK, end_marked

        end_marked(os.environ[MARK])
    finally:
        os._exit(0)


def _call(function: Callable[..., Any], folder: str, arguments: tuple[Any, ...]) -> bytes:
    """One call, with all that it prints going to the logs in `folder`."""
    try:
        for descriptor, name in ((1, STDOUT), (2, STDERR)):
            with open(os.path.join(folder, name), "wb") as log:  # noqa: PTH118, PTH123
                os.dup2(log.fileno(), descriptor)
    except OSError as error:
        return pickle.dumps(PeiraError(f"Cannot write in {folder}: {error.strerror}."))
    try:
        return pickle.dumps(function(*arguments))
    except LostRunError as error:
        return pickle.dumps(error)
    except (Exception, SystemExit) as error:
        with suppress(OSError):
            traceback.print_exception(error, error, error.__traceback__.tb_next)  # type: ignore
        return pickle.dumps(Failure(describe(error)))
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        _silence(1, 2)


def _silence(*descriptors: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor, inheritable=descriptor <= 2)
    os.close(nowhere)


def _serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _silence(0, 1, 2)
    if hasattr(os, "register_at_fork"):  # a fork that held the pipe open would hide a crash here
        os.register_at_fork(after_in_child=lambda: _silence(replies.fileno()))
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    def reply(message: bytes) -> None:
        with suppress(OSError):  # the parent is gone, and the listener is about to clear up
            pickle.dump(message, replies)
            replies.flush()

    sys.path += [entry for entry in pickle.loads(inbox.get()) if entry not in sys.path]
    problem = None
    try:
        function = pickle.loads(inbox.get())()
    except (Exception, SystemExit) as error:
        problem = str(error) if isinstance(error, PeiraError) else describe(error)
    reply(pickle.dumps(problem))
    while message := inbox.get():
        reply(_call(function, *pickle.loads(message)))


if __name__ == "__main__":
    _serve()
