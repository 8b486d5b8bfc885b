"""Puts a test's site behind a proxy with a password and a private certificate authority. `company.js` serves both."""

import json
import subprocess
from pathlib import Path

import playwright
import trustme

NODE = Path(playwright.__file__).parent / "driver" / "node"
PROXY_PASSWORD = "p@ss:%41 word"
SITE_PASSWORD = "sésame"


class Company:
    url = "https://mail.corp.test"  # only the proxy knows this name

    def __init__(self, site_url, folder, *, http2=False, asks_for_certificate=False, asks_for_password=False):
        authority = trustme.CA()
        self.ca_cert, self.client_cert, self._log = folder / "ca.pem", folder / "ann.pem", folder / "gateway.log"
        authority.cert_pem.write_to_path(self.ca_cert)
        authority.issue_cert("ann@corp.test").private_key_and_cert_chain_pem.write_to_path(self.client_cert)
        authority.issue_cert("mail.corp.test").private_key_and_cert_chain_pem.write_to_path(folder / "gateway.pem")
        self._log.touch()
        self._settings = {
            "site": site_url,
            "log": str(self._log),
            "authority": str(self.ca_cert),
            "certificate": str(folder / "gateway.pem"),
            "http2": http2,
            "asksForCertificate": asks_for_certificate,
            "proxyLogin": f"ann:{PROXY_PASSWORD}",
            "siteLogin": asks_for_password and f"ann:{SITE_PASSWORD}",
        }

    def __enter__(self):
        command = [NODE, Path(__file__).with_suffix(".js"), json.dumps(self._settings)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.proxy = f"http://ann@127.0.0.1:{int(self._process.stdout.readline())}"
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def requests(self, method, path):
        """As the gateway got them."""
        seen = map(json.loads, self._log.read_text().splitlines())
        return [request for request in seen if (request["method"], request["path"]) == (method, path)]
