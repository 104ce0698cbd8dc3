import pytest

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
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == ["dog", "tennis ball"]


def test_a_wnid_may_have_its_names_beside_it(tmp_path):
    assert read(tmp_path, "n02084071\tdog, domestic dog\nn02121620\tcat") == ["n02084071", "n02121620"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("apple\ndog, cat", "Line 2 .* both 'dog' and 'cat'"),
        ("n02084071;n02121620", "both"),
        ("word\n# none", "names no concept"),
        ("dog".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
