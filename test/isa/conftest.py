def pytest_terminal_summary(terminalreporter):
    """Shows what the tests recorded as `summary`, whether or not they passed."""
    for outcome in "passed", "failed":
        for report in terminalreporter.getreports(outcome):
            for name, value in report.user_properties:
                if name == "summary":
                    terminalreporter.write_line(value)
