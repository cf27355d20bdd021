"""nginx on loopback, with one of the manual's configurations and a certificate for localhost."""

import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "docs/teach/serving"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")

_AROUND = """
daemon off; master_process off; pid {folder}/pid; error_log {folder}/error.log info;
events {{}}
http {{ access_log {folder}/access.log; {temporary} {server} }}
"""


@contextmanager
def nginx(room, example, port, served):
    """Yield nginx's folder, which has its logs and fullchain.pem. Each password is `open`."""
    if not NGINX:
        pytest.skip("nginx is not installed")
    folder, secret = room.root / "nginx", served.out / "proxy-secret"
    room.write(
        "nginx/grade.passwords", "".join(f"{who}:{{PLAIN}}open\n" for who in ("ada", "one", "eve"))
    )
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out fullchain.pem"
    names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(f"{request} {names}".split(), cwd=folder, check=True, capture_output=True)
    server = (EXAMPLES / example).read_text("utf-8")
    for old, new in {
        "listen 443": f"listen 127.0.0.1:{port}",
        ":8080": f":{served.port}",
        "/etc/ssl/grade": str(folder),
        "/etc/nginx": str(folder),
        "SECRET": secret.read_text().strip() if secret.exists() else "",
    }.items():
        server = server.replace(old, new)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    temporary = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    room.write(
        "nginx/nginx.conf", _AROUND.format(folder=folder, temporary=temporary, server=server)
    )
    with subprocess.Popen(
        [NGINX, "-e", folder / "error.log", "-c", folder / "nginx.conf"]
    ) as process:
        try:
            room.wait_for(lambda: process.poll() is not None or _answers(port))
            assert process.poll() is None, (folder / "error.log").read_text()
            yield folder
        finally:
            process.terminate()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
