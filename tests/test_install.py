import sys

import pytest
from helpers import ROOT, built, succeed

from corefweave import read_documents

pytestmark = pytest.mark.system


def test_the_wheel_works_in_a_clean_environment_away_from_the_checkout(tmp_path):
    succeed(tmp_path, sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    succeed(tmp_path, sys.executable, "-m", "venv", "clean")
    succeed(tmp_path, "clean/bin/pip", "install", "--no-compile", *tmp_path.glob("*.whl"))

    (tmp_path / "a.txt").write_text("The dam burst on Monday. It burst after heavy rain.")
    succeed(tmp_path, "clean/bin/corefweave", "resolve", "a.txt", "-o", "out")
    assert read_documents(tmp_path / "out/documents.jsonl")[0].mentions
    output = succeed(tmp_path, "clean/bin/corefweave", "run", "subtopics", "--cores", "2")
    assert built(output) == {"corpus", "subtopics"}
