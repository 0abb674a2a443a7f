"""The `command` provider of an export: python answerer.py SPOOL_DIRECTORY

It writes its prompt to SPOOL_DIRECTORY, waits until the benchmark puts the reply beside it, and prints that.
"""

import os
import sys
import time
from pathlib import Path

POLL_INTERVAL = 0.25


def main(spool_directory):
    path = Path(spool_directory, f"{time.time_ns()}-{os.getpid()}")
    path.write_bytes(sys.stdin.buffer.read())
    path.rename(path.with_suffix(".prompt"))
    reply_path = path.with_suffix(".reply")
    while not reply_path.exists():
        if not path.parent.exists():
            sys.exit("The benchmark has ended.")
        time.sleep(POLL_INTERVAL)
    sys.stdout.buffer.write(reply_path.read_bytes())


if __name__ == "__main__":
    main(sys.argv[1])
