"""Other projects' event and group files, which are not in this repository."""

import os
from pathlib import Path

import pytest

from harness.process import ROOT

CORPUS = Path(os.environ.get("PMU_SHARED", ROOT.parent / "shared")).resolve() / "corpus"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus; set PMU_SHARED")
