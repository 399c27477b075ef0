"""A peer as a whole command that prints JSON Lines: STAGE FILE [OPTIONS_AS_JSON]."""

import json
import sys

from benchmarks.peers import peer_of

stage, path, *options = sys.argv[1:]
table = peer_of(stage)(path, **(json.loads(options[0]) if options else {}))
if isinstance(table, list):
    print("\n".join(map(json.dumps, table)))
else:
    table.write_ndjson(sys.stdout.buffer)
