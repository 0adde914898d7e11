import os
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import hypothesis
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.programs import require
from tests.web import Site

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
hypothesis.settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.crawling")


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """Each test has a folder of its own, for temporary files too, and no proxy."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", None)
    for name in [name for name in os.environ if name.lower() in ("http_proxy", "https_proxy", "no_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def serve():
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def chromium():
    return require("chromium", "chromium-browser", "google-chrome")


@pytest.fixture
def graphviz():
    return require("dot")


@pytest.fixture
def certificate(tmp_path):
    """A self-signed one for 127.0.0.1 and *.site.test, with its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    names = [x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName("*.site.test")]
    builder = builder.add_extension(x509.SubjectAlternativeName(names), False)
    pem, path = serialization.Encoding.PEM, tmp_path / "site.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    return path
