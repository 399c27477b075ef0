"""Sources to Arrow tables of text, a part at a time."""
