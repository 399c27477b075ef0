import pytest

from textbasket.core.errors import LimitError
from textbasket.reading.documents.markup import seen_text
from textbasket.reading.documents.nesting import DEEPEST_ELEMENT, check_nesting

MANY = DEEPEST_ELEMENT + 1


@pytest.mark.parametrize("level", ["<div>", "<DIV class=a>x", "<ul><li>", "<table><tr><td>", "<b>"])
def test_a_page_past_the_limit_is_refused(level):
    with pytest.raises(LimitError, match=r"deep\.html has elements more than 10,000 levels"):
        check_nesting(level * MANY, "deep.html")


@pytest.mark.parametrize(
    ("opening", "piece"),
    [
        ("", "<div><span>tea</div>"),
        ("", "<p><span>tea"),
        ("", "tea<br><!-- <div> -->"),
        ("", "<script>write('<div>')</script>tea"),
        ("<ul>", "<li>tea"),
        ("<table>", "<tr><td>tea<td><b>"),
    ],
)
def test_a_long_page_is_not_deep_for_leaving_tags_open(opening, piece):
    assert seen_text(opening + piece * MANY, "long.html").count("tea") == MANY
