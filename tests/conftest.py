from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora and expected figures beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the corpora and expected figures in ../shared")
    return SHARED
