"""One-time codes that change every few seconds, so that no test waits half a minute for the next."""

import time

import pyotp
import pytest

from wellworn.core import one_time_codes

PERIOD_S, ACCEPTED_FOR_S = 2, 120


class _ShortCodes(pyotp.TOTP):
    def __init__(self, seed):
        super().__init__(seed, interval=PERIOD_S)

    def verify(self, otp, **_):
        """A busy machine may take several periods from making a code to sending it."""
        return any(otp == self.at(int(time.time()) - age) for age in range(0, ACCEPTED_FOR_S, PERIOD_S))


@pytest.fixture
def short_periods(monkeypatch):
    monkeypatch.setattr(one_time_codes, "CODE_LASTS_S", PERIOD_S)
    monkeypatch.setattr(pyotp, "TOTP", _ShortCodes)
