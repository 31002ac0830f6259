"""The routes that programs call, and what keeps others out."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from commands import records, run
from prometheus_client.parser import text_string_to_metric_families
from serving import documents, serving, until

from docsort.demo import TAUGHT, draw_pdf
from docsort.server.limits import UPLOADS_A_WORKER

BILL = draw_pdf("hotel-bill", 901)


@pytest.fixture
def server(model, tmp_path):
    with serving("--model", model, "--into", tmp_path / "sorted", "--max-upload", 1, "--jobs", 1) as running:
        yield running


def upload(server, path, content, name="scan.pdf", **form):
    return server.http.post(path, files={"file": (name, content)}, data=form)


def begun(server, head):
    """A connection on which only the start of an upload has been sent."""
    connection = socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=60)
    start = "POST /api/classify HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b"
    connection.sendall(f"{start}\r\n{head}\r\n\r\n".encode())
    return connection


def test_classifies_as_the_command_does_and_keeps_nothing(server, model, demo, tmp_path):
    files = sorted((demo[0] / "inbox").iterdir())[::3]
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(lambda file: upload(server, "/api/classify", file.read_bytes()), files))
    expected = records("classify", *files, "--model", model)
    assert [answer.json() for answer in answers] == [each | {"path": "scan.pdf"} for each in expected]
    assert documents(tmp_path / "sorted") == []
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    assert sum(each.value for each in samples if each.name == "docsort_documents_classified_total") == len(
        files
    )


def test_what_is_taught_anywhere_counts_at_once(server, model, tmp_path):
    first, second = draw_pdf("water-bill", 1), draw_pdf("water-bill", 2)
    assert upload(server, "/api/classify", second).json()["status"] == "unknown"
    assert upload(server, "/api/examples", first, type=" a/b ").json() == {"type": "a/b", "change": "added"}
    assert upload(server, "/api/classify", second).json()["best"] == "a/b"
    run("rename", "a/b", "water", "--model", model)
    assert upload(server, "/api/classify", second).json()["best"] == "water"
    assert [each["type"] for each in server.get("/api/types")] == sorted([*TAUGHT, "water"])
    [example] = server.get("/api/examples", type="water")
    moved = server.http.put(f"/api/examples/{example['id']}", json={"type": "form-de"}).json()
    assert moved == {"id": example["id"], "name": "scan.pdf", "type": "form-de"}
    assert [each["example"] for each in server.get("/api/advice") if each["example"]] == [example["id"]]
    assert server.http.delete(f"/api/examples/{example['id']}").status_code == 204
    assert server.http.get(f"/api/examples/{example['id']}/thumbnail").status_code == 404
    assert server.post("/api/types/rename", old="form-de", new="form-en") == {"examples": 5}
    assert server.http.delete("/api/types", params={"type": "form-en"}).json() == {"examples": 10}
    assert len(records("types", "--model", model)) == len(TAUGHT) - 2


def test_refusals_name_their_cause(server, model, tmp_path):
    causes = {b"": "is empty", b"hello": "is not a PDF", BILL[:-900]: "cut off"}
    for path in ("/api/classify", "/api/documents", "/api/examples"):
        for content, cause in causes.items():
            answer = upload(server, path, content, type="t")
            assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)
    assert "cannot be empty" in upload(server, "/api/examples", BILL, type=" ").json()["detail"]
    assert server.http.post("/api/classify", data={"file": "/etc/hostname"}).status_code == 422
    assert documents(tmp_path / "sorted") == []
    (model / "rules.toml").write_text("[[[")
    answer = upload(server, "/api/classify", BILL)
    assert (answer.status_code, answer.headers["retry-after"], "rules.toml" in answer.text) == (
        503,
        "5",
        True,
    )
    (model / "rules.toml").unlink()
    assert upload(server, "/api/classify", BILL).json()["type"] == "hotel-bill"


def test_too_large_is_refused_before_it_is_sent_whole(server):
    with begun(server, "Content-Length: 5000000000") as connection:
        assert connection.recv(99).startswith(b"HTTP/1.1 413")
    with begun(server, "Transfer-Encoding: chunked") as connection:
        part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n' + bytes(1_100_000)
        connection.sendall(b"%x\r\n%s\r\n" % (len(part), part))
        assert connection.recv(99).startswith(b"HTTP/1.1 413")
    assert "limit of 1 MB" in upload(server, "/api/classify", bytes(2_000_000)).json()["detail"]


def test_overload_is_told_to_come_back(server):
    with ExitStack() as connections:
        for _ in range(UPLOADS_A_WORKER):
            connections.enter_context(begun(server, "Content-Length: 1000"))
        until(lambda: upload(server, "/api/classify", b"").status_code == 429)
        assert upload(server, "/api/classify", BILL).headers["retry-after"] == "1"
        assert (server.get("/health"), len(server.get("/api/types"))) == ({"status": "ok"}, len(TAUGHT))
    until(lambda: upload(server, "/api/classify", BILL).status_code == 200)


def test_a_senders_file_name_is_only_a_label(server, tmp_path):
    names = [
        "../../up.pdf",
        "C:\\scans\\win.pdf",
        ".hidden",
        "..",
        "a.tmp",
        "x" * 300,
        "Thumbs.db",
        "ü<b>.pdf",
    ]
    places = [upload(server, "/api/documents", BILL, name).json()["destination"] for name in names]
    assert sorted(places) == documents(tmp_path / "sorted")
    assert (places[:2], {Path(place).parent.name for place in places}) == (
        ["hotel-bill/up.pdf", "hotel-bill/win.pdf"],
        {"hotel-bill"},
    )
    assert len(records("classify", tmp_path / "sorted", "--model", tmp_path / "model")) == len(names)
    for path in ("/page/../app.py", "/page/%2e%2e/app.py", "/api/examples/..%2Fmodel.sqlite/thumbnail"):
        assert server.http.get(path).status_code == 404


def test_another_web_site_gets_nothing(server):
    strangers = [
        {"Host": "rebound.example"},
        {"Host": "localhost.example:80"},
        {"Host": "192.0.2.1"},
        {"Origin": "http://site.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    for headers in strangers:
        taught = server.http.post("/api/examples", files={"file": BILL}, data={"type": "t"}, headers=headers)
        for answer in (taught, server.http.get("/api/types", headers=headers)):
            assert answer.status_code == (400 if "Host" in headers else 403)
    assert len(server.get("/api/types")) == len(TAUGHT)
    own = server.http.get("/api/types", headers={"Origin": server.url, "Sec-Fetch-Site": "same-origin"})
    assert (own.status_code, own.headers["cache-control"]) == (200, "no-store")
    assert "frame-ancestors 'none'" in own.headers["content-security-policy"]


def test_with_a_token_only_health_and_sign_in_are_open(model, tmp_path):
    options = "--model", model, "--allow-host", "scans.example"
    with serving(*options, token="sésame".encode().hex(), cwd=tmp_path) as server:
        stranger = httpx.Client(base_url=server.url, trust_env=False)
        routes = [(verb, path) for path, own in server.get("/openapi.json")["paths"].items() for verb in own]
        routes += [("get", path) for path in ("/", "/openapi.json", "/page/index.html", "/sign-in/")]
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer \xff"}):
            codes = {path: stranger.request(verb, path, headers=headers).status_code for verb, path in routes}
            assert (codes.pop("/health"), set(codes.values())) == (200, {401})
        assert server.http.get("/metrics", headers={"Host": "Scans.example:81"}).status_code == 200
        assert server.http.get("/metrics", headers={"Host": "other.example"}).status_code == 400
        assert stranger.post("/sign-in", data={"token": "wrong"}).status_code == 401
        signed = stranger.post("/sign-in", data={"token": "sésame".encode().hex()})
        assert "HttpOnly" in signed.headers["set-cookie"]
        assert stranger.get("/api/types").status_code == 200
        stranger.post("/sign-out")
        assert stranger.get("/api/types", headers={"Cookie": signed.headers["set-cookie"]}).status_code == 401
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--host 0.0.0.0", "DOCSORT_TOKEN"),
        ("--allow-host scans.example", "DOCSORT_TOKEN"),
        ("--watch in", "needs --into"),
        ("--watch in --into in", "a folder of its own"),
        ("--watch out/_review --into out", "a folder of its own"),
        ("--watch model/examples --into out", "part of the model"),
        ("--watch no/such --into out", "cannot be a hot folder"),
    ],
)
def test_unsafe_starts_are_refused(options, advice, model, tmp_path):
    environment = os.environ | {"DOCSORT_TOKEN": " "}
    done = run(
        "serve", "--port", 0, "--model", model, *options.split(), code=2, cwd=tmp_path, env=environment
    )
    assert (advice in done.stderr, [path.name for path in tmp_path.iterdir()]) == (True, ["model"])


def test_schemathesis_finds_no_fault(server, tmp_path):
    upload(server, "/api/documents", draw_pdf("water-bill", 1))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    options = ["--checks", checks, "--max-examples", "15", "--seed", "0", "--phases", "coverage,fuzzing"]
    done = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
