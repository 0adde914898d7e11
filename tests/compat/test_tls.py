from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sitemapper.compat.tls import is_for_host
from sitemapper.model.facts import INCOMPLETE_CHAIN
from tests.crawling import crawl, in_reactor
from tests.web import page

PEM = serialization.Encoding.PEM
ISSUER_URL = x509.AuthorityInformationAccess(
    [x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier("http://127.0.0.1:1/issuer.der"))]
)


def issue(name, issuer, *extensions, days=1):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    signer, signer_key = (issuer[0].subject, issuer[1]) if issuer else (subject, key)
    builder = x509.CertificateBuilder(signer, subject, key.public_key(), 1, now - timedelta(9), now + timedelta(days))
    for extension in extensions:
        builder = builder.add_extension(extension, False)
    return builder.sign(signer_key, hashes.SHA256()), key


@pytest.mark.parametrize(
    "is_whole, address, days, cause",
    [
        (True, "127.0.0.1", 1, None),
        (True, "127.0.0.2", 1, "it is for another host"),
        (True, "127.0.0.1", -1, "expired"),
        (False, "127.0.0.1", 1, INCOMPLETE_CHAIN),
        (False, "127.0.0.2", 1, "it is for another host"),
        (False, "127.0.0.1", -1, "expired"),
    ],
)
@in_reactor
async def test_only_a_missing_intermediate_is_named_as_one(
    serve, tmp_path, monkeypatch, is_whole, address, days, cause
):
    root = issue("root", None, authority := x509.BasicConstraints(True, None))
    middle = issue("middle", root, authority)
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
    leaf, key = issue("leaf", middle, names, ISSUER_URL, days=days)
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "chain.pem").write_bytes(secret + leaf.public_bytes(PEM) + middle[0].public_bytes(PEM) * is_whole)
    (tmp_path / "root.pem").write_bytes(root[0].public_bytes(PEM))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    result = await crawl(serve({"/": page()}, certificate=tmp_path / "chain.pem"), fails=bool(cause))
    assert cause in result if cause else result["/"]["status"] == 200


@in_reactor
async def test_certifis_roots_are_trusted_beside_the_systems(serve, certificate, monkeypatch):
    site = serve({"/": page()}, certificate=certificate)
    assert "self-signed" in await crawl(site, fails=True)
    monkeypatch.setattr("certifi.where", lambda: str(certificate))
    assert (await crawl(site))["/"]["status"] == 200


@pytest.mark.parametrize(
    "host, is_valid",
    [
        ("xn--bcher-kva.site.test", True),
        ("a.site.test", True),
        ("xn--bcher-kva.a.site.test", False),
        ("xn--bcher-kva.test", False),
        ("site.test", False),
    ],
)
def test_a_wildcard_stands_for_one_label_of_any_alphabet(certificate, host, is_valid):
    assert is_for_host(host, x509.load_pem_x509_certificate(certificate.read_bytes())) == is_valid
