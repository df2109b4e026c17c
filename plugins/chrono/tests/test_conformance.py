import pytest

import tagwell.testing

SAMPLES = ("From 3 to 7 June 2026.", "Due 03/04/2027 at 9am ET", "We met last Friday.")


class TestConformance(tagwell.testing.Conformance):
    plugin = "chrono"
    samples = SAMPLES


@pytest.mark.slow
class TestConformanceWhenAnchored(tagwell.testing.Conformance):
    plugin = "chrono"
    settings = {"relative": "anchor", "timezone": "Europe/London"}  # noqa: RUF012
    samples = SAMPLES
