"""Fetches the intermediate certificates that a server leaves out, as Chromium does."""

import ssl
import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

MOST_FETCHES = 5  # as in Chromium


async def complete_chain(tls: ssl.SSLContext, host: str, leaf: bytes, fetch: Callable[[str], Awaitable[bytes]]) -> bool:
    """Adds the missing certificates to `tls`, but only if they lead from `leaf` to an authority that it trusts."""
    roots = [root for der in tls.get_ca_certs(binary_form=True) for root in _certificates_in(der)]
    if not (roots and (own := _certificates_in(leaf))):
        return False
    verifier = PolicyBuilder().store(Store(roots)).build_server_verifier(_subject(host))
    found: list[x509.Certificate] = []
    addresses = _issuer_addresses(own)
    for _ in range(MOST_FETCHES):
        if not addresses:
            break
        issuers = _certificates_in(await fetch(addresses.pop(0)))
        found += issuers
        addresses += _issuer_addresses(issuers)
        with suppress(VerificationError):
            for certificate in verifier.verify(own[0], found)[1:-1]:
                tls.load_verify_locations(cadata=certificate.public_bytes(Encoding.DER))
            return True
    return False


def _subject(host: str) -> x509.DNSName | x509.IPAddress:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _issuer_addresses(certificates: list[x509.Certificate]) -> list[str]:
    addresses = []
    for certificate in certificates:
        with suppress(x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
            ways = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
            kind = AuthorityInformationAccessOID.CA_ISSUERS
            addresses += [str(way.access_location.value) for way in ways if way.access_method == kind]
    return [address for address in addresses if address.startswith("http://")]


def _certificates_in(data: bytes) -> list[x509.Certificate]:
    with warnings.catch_warnings(action="ignore"):  # some old authorities have a serial number of 0
        with suppress(ValueError, x509.InvalidVersion):
            return [x509.load_der_x509_certificate(data)]
        for load in (x509.load_pem_x509_certificates, pkcs7.load_der_pkcs7_certificates):
            with suppress(ValueError, x509.InvalidVersion):
                return load(data)
    return []
