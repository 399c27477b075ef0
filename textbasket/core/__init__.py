"""Stages, options, results, errors and hooks. Imports only the standard library and pluggy."""
