import pytest
from openpyxl import Workbook

from dreamwalking.base.errors import InputError
from dreamwalking.retrieval.word_list import read_word_list


def read(folder, text):
    (folder / "list.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_word_list(folder / "list.csv").values())


@pytest.mark.parametrize(
    "text",
    [
        "dog  # mine, not yours\rtennis ball",
        '\ufeffsep=;\r\n"dog";1,5\r\n;;\r\n"tennis ball";2\r\n',
        ",dog\n,tennis ball",
        'Remark,Word\n"brown, small",dog\nnone yet\nyellow,tennis ball',
        "remark;word\nbrown, small;dog\n1,5;tennis ball",
        "Animals,\n,\n#,word\n1,dog\n#,word\n2,tennis ball # new\n# done, at last",
        "item\tword\nitem #1\tdog\nitem #2\ttennis ball",
        "# pets, word by word\ndog\ntennis ball",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == ["dog", "tennis ball"]


def test_a_wnid_may_have_its_names_beside_it(tmp_path):
    assert read(tmp_path, "n02084071\tdog, domestic dog\nn02121620\tcat") == ["n02084071", "n02121620"]


def test_a_wnid_settles_its_word_and_a_workbook_is_read_like_text(tmp_path):
    rows, book = [("word", "wnid"), ("crane", "n02012849"), ("dog", "")], Workbook()
    assert read(tmp_path, "\n".join(map(",".join, rows))) == ["n02012849", "dog"]
    for row in rows:
        book.active.append(row)
    book.create_sheet().append(["Notes"])
    book.save(tmp_path / "list.xlsx")
    assert read_word_list(tmp_path / "list.xlsx") == {2: "n02012849", 3: "dog"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("apple\ndog, cat", "Line 2 .* both 'dog' and 'cat'"),
        ("n02084071;n02121620", "both"),
        ("word\n# none", "names no concept"),
        ("dog".encode("utf-16"), "UTF-8"),
        ('"dog\ncat\nowl', "quote"),
        ("word\ndog, cat", "both"),
        ("remark,word\nbrown, small,dog", "more cells"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
