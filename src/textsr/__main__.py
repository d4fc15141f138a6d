"""The process of the `textsr` command."""

import atexit
import os
import sys


def run() -> None:
    """Its last act is to leave without unloading torch, which would add a tenth to the time of one photo."""
    status = None

    @atexit.register  # first, so that every library's own clean-up comes before it
    def leave() -> None:
        if isinstance(status, int):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status)

    from textsr.cli import main

    try:
        main()
    except SystemExit as stop:
        status = stop.code
        raise


if __name__ == "__main__":
    run()
