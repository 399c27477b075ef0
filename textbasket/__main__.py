import os
import sys

from textbasket.cli.main import main

# Python puts the working folder first on the path, where a file could pass for a plugin's module.
if not sys.flags.safe_path and sys.path[0] == os.getcwd():
    del sys.path[0]

main()
