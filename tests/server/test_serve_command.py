import signal
import socket
import subprocess
import sys

import pytest
import requests

from tfbidaf.cli import serve

CODE = """
import signal, sys
from tfbidaf.cli.serve import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background ignores it.
status = main()
print("tensorflow" in sys.modules)
sys.exit(status)
"""


def test_it_serves_a_folder_on_loopback_until_interrupted(library, tmp_path):
    flags = [library[0], "--model=squad1", "--port=0", f"--index={tmp_path / 'index'}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", CODE, *flags], cwd=tmp_path, **pipes) as process,
        requests.Session() as session,
    ):
        session.trust_env = False
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:"), process.stderr.read()
            found = session.post(f"{url}/ask", json={"question": "who built the ferry"}).json()
            labels = session.get(f"{url}/status").json()["labels"]
            process.send_signal(signal.SIGINT)
            printed, messages = process.communicate(timeout=60)
        finally:
            process.kill()
    assert found[0]["answer"] == "Jon Berg"
    assert labels["command"].endswith("finetune.yaml --from squad1 --train labels.jsonl")
    assert (process.returncode, printed) == (130, "False\n")
    assert "Serving 3 files" in messages and "Traceback" not in messages
    assert not (tmp_path / "labels.jsonl").exists()


def test_a_taken_port_and_a_foreign_file_stop_it_before_any_model_loads(tmp_path, capsys):
    labels = tmp_path / "labels.jsonl"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = ["--model=absent", f"--port={taken.getsockname()[1]}", f"--labels={labels}"]
        assert serve.main(flags) == 1
        assert "Choose another --port" in capsys.readouterr().err
        labels.write_text("[]")
        assert serve.main(flags) == 1
        assert "choose another --labels" in capsys.readouterr().err


@pytest.mark.parametrize(
    "flag", ["--host=", "--port=70000", "--index=index", "--allow-host=http://qa.example"]
)
def test_a_bad_flag_is_named(flag, capsys):
    with pytest.raises(SystemExit):
        serve.main([flag])
    assert flag.partition("=")[0] in capsys.readouterr().err.splitlines()[-1]
