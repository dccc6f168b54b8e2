"""What attaching costs a running service."""
import subprocess

from tools import HERE


def run() -> None:
    subprocess.run([HERE / "attach"], check=True)
