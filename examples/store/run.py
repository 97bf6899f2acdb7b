"""Runs a trainer and two servers on one store, and kills each in turn while it asks for answers.

python examples/store/run.py
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
X, TRUTH = 0.5, 3.25


def start(command: list[object]) -> "subprocess.Popen[str]":
    """Start a process that we talk to in lines."""
    pipe = subprocess.PIPE
    return subprocess.Popen(list(map(str, command)), bufsize=1, stdin=pipe, stdout=pipe, text=True)


def next_line(process: "subprocess.Popen[str]") -> str:
    """What a process says next."""
    assert process.stdout
    return process.stdout.readline()


def ask(server: "subprocess.Popen[str]") -> tuple[float, int]:
    """A server's guess for X, and the step of training that it comes from."""
    print(X, file=server.stdin)
    guess, steps = next_line(server).split()
    return float(guess), int(steps)


def main(folder: Path) -> None:
    """Build the C server in a scratch folder, and run the three there."""
    config = [sys.executable, "-m", "rawops", "config", "--cflags", "--libs"]
    flags = shlex.split(subprocess.check_output(config, text=True))
    subprocess.run(["cc", HERE / "server.c", *flags, "-o", folder / "server"], check=True)

    store = folder / "store"
    commands: dict[str, list[object]] = {
        "trainer": [sys.executable, HERE / "trainer.py", store],
        "Python server": [sys.executable, HERE / "server.py", store],
        "C server": [folder / "server", store],
    }
    subprocess.run([*map(str, commands["trainer"]), "0"], check=True)
    running = {name: start(commands[name]) for name in ("Python server", "C server")}

    def report(after_step: int) -> int:
        """Wait for the trainer to get that far, and show what each server then says."""
        for name in ("Python server", "C server"):
            while (answer := ask(running[name]))[1] < after_step:
                if running["trainer"].poll() is not None:
                    sys.exit("the trainer has failed")
            print(f"{name:>13}: off by {abs(answer[0] - TRUTH):.4f} at step {answer[1]}")
        return answer[1]

    try:
        steps = report(0)
        running["trainer"] = start(commands["trainer"])

        for name in commands:
            steps = report(steps + 1500)
            running[name].kill()
            running[name].communicate()
            running[name] = start(commands[name])
            print(f"killed the {name}, and started another")
            if name == "trainer":
                print(next_line(running[name]), end="")
        report(steps + 1500)
    finally:
        for process in running.values():
            process.kill()
            process.communicate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
