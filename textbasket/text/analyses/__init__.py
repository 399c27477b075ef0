"""The tables of the stages that count and search words."""
