"""Run folders and bundled readers on disk."""

import os

Name = str | os.PathLike[str]  # A path, or the name of something that is shipped.
