"""The built-in declarations. They import nothing heavy, so that --help is quick."""

# In the order that --help lists their stages.
MODULES = (
    "baskets", "sequences", "words", "documents", "topics", "entities", "learning", "report",
    "readers", "text_formats", "measures",
)  # fmt: skip
