"""`@stage`, and the built-in declarations. They import nothing heavy, so that --help is quick."""
