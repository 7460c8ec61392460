"""The shipped configs. The package installs this folder as `tfbidaf.configs`."""
