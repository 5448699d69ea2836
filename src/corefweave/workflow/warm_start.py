"""One process that imports the heavy libraries, and forks for each job of a local run.

The demo's jobs would otherwise spend most of their time on those imports.
"""

import atexit
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from importlib import import_module

ADDRESS = "COREFWEAVE_WARM_START"
# None of the package's own modules: a job must run the code that its manifest hashes.
LIBRARIES = ("peft", "sklearn.cluster", "spacy.lang.en", "torch._dynamo", "pyarrow.parquet")


def start_server() -> None:
    """It serves the jobs that inherit this process's environment, and ends with this process."""
    if sys.platform != "linux" or shutil.which("nvidia-smi"):  # neither macOS nor CUDA forks safely
        return
    folder = tempfile.mkdtemp()  # which no other user can enter
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()
        command = [sys.executable, "-m", __name__, str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    atexit.register(server.kill)
    os.environ[ADDRESS] = f"{folder}/socket"


def hand_over(*arguments: object) -> int:
    """Have a fork call `run_command`, on this process's output. Gives the exit status."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ.pop(ADDRESS))
        socket.send_fds(connection, [b" "], [1, 2])
        connection.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")
        if status := connection.recv(1):
            return status[0]
    sys.exit("corefweave: The job was killed, perhaps for lack of memory.")


def _serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for library in LIBRARIES:
        import_module(library)
    # Standard input closes when the run ends, however it ends.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                try:
                    listener.close()
                    connection.send(bytes([_run_job(connection)]))
                finally:
                    os._exit(0)


def _run_job(connection: socket.socket) -> int:
    import torch

    from corefweave.storage.progress import as_command
    from corefweave.workflow.runner import run_command

    for descriptor, given in enumerate(socket.recv_fds(connection, 1, 2)[1], start=1):
        os.dup2(given, descriptor)
    arguments, environment = json.loads(connection.makefile().readline())
    os.environ.update(environment)
    torch.set_num_threads(min(torch.get_num_threads(), int(environment["OMP_NUM_THREADS"])))
    try:
        with as_command():
            run_command(*arguments)
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
        return int(bool(ending.code))
    except Exception:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
