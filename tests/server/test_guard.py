import http.client
import json

import pytest

from tfbidaf.server.guard import BODY_BYTES, Hosts

LABEL = {"question": "Who?", "context": "Mira.", "span": None}
AS_JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("host", "on_loopback", "on_a_network"),
    [
        ("localhost:8000", True, True),
        ("127.0.0.1", True, True),
        ("[::1]:9", True, True),
        ("qa.example:443", True, True),
        ("192.0.2.7:8000", False, True),
        ("other.example", False, False),
        ("localhost.other.example", False, False),
        ("127.0.0.1.other.example", False, False),
        ("other.example@localhost", False, False),
        ("", False, False),
    ],
)
def test_the_names_that_it_answers_to(host, on_loopback, on_a_network):
    assert Hosts(["QA.example"]).allow(host) is on_loopback
    assert Hosts(["QA.example"], any_address=True).allow(host) is on_a_network


def test_a_foreign_host_is_refused_on_every_route(serve):
    client = serve(names=["qa.example"])
    for path in ("/", "/labels", "/openapi.json", "/static/main.js"):
        refused = client.get(path, headers={"Host": "other.example"})
        assert refused.status_code == 403 and "--allow-host" in refused.json()["error"]
        assert client.get(path, headers={"Host": "QA.example"}).status_code == 200


def test_only_its_own_page_may_call_it(client):
    for origin in ("http://other.example", "null", "http://127.0.0.1:1", ""):
        response = client.post("/labels", json=LABEL, headers={"Origin": origin})
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers
    assert not client.labels.exists()
    assert client.post("/labels", json=LABEL, headers={"Origin": client.url}).status_code == 200


def test_a_body_may_reach_the_limit_however_it_is_sent(client):
    for extra, status in ((0, 200), (1, 413)):
        body = json.dumps(LABEL).encode().ljust(BODY_BYTES + extra)
        chunks = (body[at : at + 50_000] for at in range(0, len(body), 50_000))
        for data in (body, chunks):
            assert client.post("/labels", data=data, headers=AS_JSON).status_code == status


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_large_body_is_refused_before_its_end(client, is_chunked):
    connection = http.client.HTTPConnection(client.url.removeprefix("http://"), timeout=60)
    connection.putrequest("POST", "/answer")
    if is_chunked:
        connection.putheader("Transfer-Encoding", "chunked")
        connection.endheaders(b"%x\r\n" % 2**30 + b" " * (BODY_BYTES + 1))
    else:
        connection.putheader("Content-Length", 2**30)
        connection.endheaders()
    response = connection.getresponse()
    assert response.status == 413 and b"limit of 2 MiB" in response.read()
    connection.close()


def test_every_response_forbids_foreign_and_inline_code(client):
    for path, host in (("/", "localhost"), ("/missing", "localhost"), ("/", "other.example")):
        headers = client.get(path, headers={"Host": host}).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and headers["X-Content-Type-Options"] == "nosniff"
