import pytest

pytest.register_assert_rewrite("support")


def pytest_configure(config):
    config.addinivalue_line("markers", "once: not repeated for the other instruction sets")
