"""The query language of kwic, codebooks and --where: words, phrases and globs."""
