"""Finding and ending processes, any of which may be ending by itself at that moment."""

import contextlib

import psutil


def has_ended(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def have_ended(processes):
    return all(has_ended(process.pid) for process in processes)


def workers(parent=None):
    """Mindlake's live workers under a process, by default this one."""
    return list(filter(_is_a_worker, psutil.Process(parent).children()))


def kill(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def _is_a_worker(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return "jupyter_mindlake.core.worker_main" in process.cmdline()
    return False
