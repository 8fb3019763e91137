"""The program that a `Worker` runs: a line of JSON in for each document, and lines of JSON out."""

import errno
import faulthandler
import json
import os
import signal
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from chemextract.errors import ChemExtractError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
ORPHAN_SECONDS = 5  # past its allowance, by when a living parent would have ended it


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle, during the slow imports too
    from chemextract.corpus.reading import fill_record
    from chemextract.corpus.record import Record
    from chemextract.vision.versions import model_version

    replies = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(2, 1)  # whatever a library prints must not be taken for a reply
    requests: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()

    def reply(**fields: Any) -> None:
        print(json.dumps(fields), file=replies)

    def allow(pages: int) -> None:
        seconds = request["page_seconds"] * (pages + 1)
        faulthandler.dump_traceback_later(seconds + ORPHAN_SECONDS, exit=True)  # it works even if native code hangs
        reply(seconds=seconds)

    model = model_version()
    reply(model=model)
    while True:
        request, record = json.loads(requests.get()), Record(model=model)
        try:
            allow(1)
            fill_record(record, Path(request["path"]), request["threads"], allow)
        except Exception as error:  # noqa: BLE001 - the reason is recorded, and the other documents go on
            cause = next((each for each in (error, error.__cause__) if getattr(each, "errno", 0) in NO_ROOM), None)
            if cause:  # no fault of the document's
                reply(no_room=str(cause))
                continue
            known = isinstance(error, ChemExtractError)
            record.error = str(error) if known else f"reading it failed with {type(error).__name__}: {error}"
        finally:
            faulthandler.cancel_dump_traceback_later()
        reply(record=record.model_dump(mode="json"))


def _listen(requests: SimpleQueue[str]) -> None:
    """The input ends when the parent does, however that happens."""
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)


if __name__ == "__main__":
    main()
