import json
import subprocess
from importlib.metadata import files
from pathlib import Path


def setup() -> int:
    binary = next(file for file in files("tackroom") or [] if file.stem == "tackroom")
    plugin = Path(__file__).with_name("plugin")
    run = subprocess.run([binary.locate(), "install", plugin, "--json"], stdout=subprocess.PIPE, check=False)

    if run.stdout:
        for harness in json.loads(run.stdout)["plugins"][0]["harnesses"]:
            print(f"{harness['id']}: {harness['outcome']}")
    return run.returncode
