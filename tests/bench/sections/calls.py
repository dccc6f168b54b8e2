"""What one call costs under --probe and --slow."""
import subprocess

from tools import HERE


def run() -> None:
    print(flush=True)
    subprocess.run([HERE / "probe-hit"], check=True)
