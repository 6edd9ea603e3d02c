"""`pytest --derive`. Pytest loads this module in every run, so the rest is imported only on request."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("derive").addoption(
        "--derive", action="store_true", help="collect documents and proof scripts as tests, one for each claim"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("derive"):
        config.pluginmanager.import_plugin("derive.workflow.pytest_items")
