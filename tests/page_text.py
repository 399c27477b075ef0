from pathlib import Path

from selectolax.lexbor import LexborHTMLParser


def text_of(path, selector="main"):
    page = LexborHTMLParser(Path(path).read_text())
    page.strip_tags(["script", "noscript"])
    return " ".join(page.css_first(selector).text().split())


def section(path, name):
    return text_of(path, f"[data-name={name}]")
