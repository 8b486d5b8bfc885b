"""Which hosts belong to one owner, by the Public Suffix List."""

from functools import cache
from ipaddress import ip_address
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


def registered_domain(host: str) -> str:
    """example.co.uk for shop.example.co.uk. An IP address, or a name that nobody can register, stands for itself."""
    try:
        ip_address(host)
    except ValueError:
        return _suffixes().privatesuffix(host) or host
    return host


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # slow to load, and most writes stay on their own origin

    return PublicSuffixList()
