"""How long `reviewer --help` takes beside `import openai`. Usage: python benchmarks/startup.py"""

import statistics
import subprocess
import sys
import time

COMMANDS = {"reviewer --help": ["-m", "reviewer", "--help"], "import openai": ["-c", "import openai"]}


def seconds(arguments: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


if __name__ == "__main__":
    rounds = [[seconds(arguments) for arguments in COMMANDS.values()] for _ in range(11)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"reviewer --help: {ours:.2f} s; import openai: {theirs:.2f} s; ratio {ours / theirs:.2f}")
