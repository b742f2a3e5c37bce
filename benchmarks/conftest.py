def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="benchmark on small arrays")
