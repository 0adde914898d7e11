"""One app and one browser serve most of these tests."""

import pytest

from tests.app.client import App
from tests.exporters.report.conftest import browser  # noqa: F401


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("sites")) as app:
        yield app
