import os
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner
from saved_models import serving

from typica.cli.main import main
from typica.server.guard import Access

TOKEN = "a-token-for-this-test"


def test_only_loopback_names_are_answered(client):
    assert client.base_url.host == "127.0.0.1"
    hosts = {
        "localhost:80": 200,
        "[::1]": 200,
        "other.test": 400,
        "localhost.other.test": 400,
        "a@localhost": 400,
    }
    assert {host: client.get("/patterns", headers={"host": host}).status_code for host in hosts} == hosts


def test_other_addresses_are_known_only_with_a_token():
    assert Access(TOKEN).knows("192.0.2.1:8000")
    assert not Access().knows("192.0.2.1:8000")
    assert TOKEN not in repr(Access(TOKEN))


@pytest.mark.parametrize(
    "arguments", [["--host", "0.0.0.0"], ["--allow-host", "other.test"], ["--token", "abc123"]]
)
def test_opening_the_server_to_others_needs_a_token(tmp_path, arguments):
    # There is no model, so nothing could start to listen even if the check failed.
    ran = CliRunner().invoke(main, ["serve", str(tmp_path), *arguments], env={"TYPICA_TOKEN": None})
    assert (ran.exit_code, "TYPICA_TOKEN" in ran.output, "abc123" in ran.output) == (2, True, False)


def test_a_port_in_use_is_a_plain_error(client, shop):
    ran = CliRunner().invoke(main, ["serve", str(shop[0]), "--port", str(client.base_url.port)])
    assert (ran.exit_code, "choose another --port" in ran.output) == (2, True)


def test_with_a_token_all_but_the_health_check_needs_it(shop):
    with serving(shop[0], "--allow-host", "typica.test", env=os.environ | {"TYPICA_TOKEN": TOKEN}) as client:
        bearer = {"authorization": f"Bearer {TOKEN}"}
        for path in ("/", "/patterns", "/rows/1", "/alerts", "/openapi.json"):
            assert client.get(path).status_code == 401
            assert client.get(path, headers={"authorization": f"Bearer {TOKEN}x"}).status_code == 401
            assert client.get(path, headers=bearer).status_code == 200
        assert client.post("/apply", json=[]).status_code == 401
        assert client.get("/", auth=("anybody", TOKEN)).status_code == 200
        assert client.get("/", headers={"authorization": "Basic ?"}).status_code == 401
        assert client.get("/health").status_code == 200
        assert client.get("/patterns", headers=bearer | {"host": "typica.test"}).status_code == 200
        assert client.get("/patterns", headers=bearer | {"host": "other.test"}).status_code == 400
        client.process.terminate()
        assert TOKEN not in client.process.stderr.read()


def test_a_large_body_is_refused_before_it_is_sent(client):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=10) as connection:
        connection.sendall(b"POST /apply HTTP/1.1\r\nHost: localhost\r\nContent-Length: 3000000\r\n\r\n")
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_a_body_of_unstated_size_is_refused_at_the_limit(client):
    assert client.post("/apply", content=(b" " * 100_000 for _ in range(25))).status_code == 413
    assert client.post("/apply", content=iter([b"[", b"]"])).json() == []


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(client, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/openapi.json"]
    command += [
        "--checks",
        checks,
        "--max-examples",
        os.environ.get("TYPICA_TEST_EXAMPLES", "30"),
        "--seed",
        "1",
    ]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, "generated" in ran.stdout) == (0, True), ran.stdout + ran.stderr
