"""How far a share can be trusted, and whether two differ."""
