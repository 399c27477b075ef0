"""Tables to the terminal, to files and to pandas."""
