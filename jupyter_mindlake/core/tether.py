"""Run a command that must not outlive its starter: `python -m ...tether PID COMMAND...`.

It ends the command and all that it started when asked to, and also when the starter is killed.
"""

import contextlib
import signal
import sys

import psutil

_POLL_SECONDS = 0.3


def main() -> int:
    starter = psutil.Process(int(sys.argv[1]))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    command = psutil.Popen(sys.argv[2:])
    family: set[psutil.Process] = {command}
    try:
        with contextlib.suppress(psutil.NoSuchProcess):
            while starter.status() != psutil.STATUS_ZOMBIE:
                with contextlib.suppress(psutil.TimeoutExpired):
                    return command.wait(_POLL_SECONDS) or 0
                family.update(command.children(recursive=True))
        return 1
    finally:
        for process in family.union(psutil.Process().children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                process.kill()


if __name__ == "__main__":
    sys.exit(main())
