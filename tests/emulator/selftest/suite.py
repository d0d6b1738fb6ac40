"""suite.py MODULE.FUNCTION runs one suite in the guest, and fails if any of its checks did."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    from emulator.selftest import checks

    module, function = sys.argv[1].split(".")
    getattr(importlib.import_module(f"emulator.selftest.{module}"), function)()
    sys.exit(bool(checks.failures))
