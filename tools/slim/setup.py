"""`pip install ./tools/slim` installs tfbidaf with only the libraries that answering needs."""

import re
from pathlib import Path

from setuptools import setup
from setuptools.config.setupcfg import read_configuration

ROOT = Path("../..")
ANSWERING = {
    *("numpy", "onnxruntime", "protobuf", "regex", "safetensors", "sentencex"),
    *("charset-normalizer", "filelock", "filetype", "huggingface_hub", "platformdirs", "psutil"),
    *("pydantic", "PyYAML", "tqdm"),
}
DOCUMENTS = {  # PDF, DOCX, HTML, Markdown and .xlsx, and the page of --explain.
    *("cssselect2", "jinja2", "lxml", "markdown-it-py", "mdit-py-plugins", "openpyxl"),
    *("pypdfium2", "python-docx", "tinycss2"),
}
ASK = DOCUMENTS | {"fastapi", "rapidfuzz", "uvicorn"}  # And tfbidaf-serve.

full = read_configuration(ROOT / "setup.cfg")
options = full["options"]
options["package_dir"] = {
    package: (ROOT / folder).as_posix() for package, folder in options["package_dir"].items()
}
lines = {re.split("[<>=]", line)[0]: line for line in options["install_requires"]}
options["install_requires"] = [lines[name] for name in sorted(ANSWERING)]
options["extras_require"] = {
    extra: [lines[name] for name in sorted(names)]
    for extra, names in {"documents": DOCUMENTS, "ask": ASK}.items()
}
setup(**{key: full["metadata"][key] for key in ("name", "version", "license")}, **options)
