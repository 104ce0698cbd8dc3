import datetime

import pytest
from openpyxl import Workbook

from dreamwalking.base.errors import InputError
from dreamwalking.research.free_reports.table import read_table
from dreamwalking.research.free_reports.times import seconds_of

EXPECTED = [(62.5, "a dog, a cat"), (1250, "a café")]


def read(path, length_s=3600):
    table = read_table(path)
    times_s = seconds_of(table, [length_s] * len(table.reports))
    return [(time_s, report.text) for time_s, report in zip(times_s, table.reports, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        'time,report\n62.5,"a dog, a cat"\n1250,a café\n',
        "time,report\n62.5,a dog, a cat\n1250,a café",
        '\ufeff"Time (s)","Sentence"\r\n"62.50","a dog, a cat"\r\n"1,250.00","a café"\r\n,\r\n',
        "sep=;\nNight 1;;\n;;\n#;Report;Onset\n1;a dog, a cat;62,5\n\n2;a café;1.250\n",
        "time_ms\ttext\tstage\n62500\ta dog, a cat\tN1\n1.25E+06\ta café\tN2\n",
        "Time;Dream\n01:02.5;a dog, a cat\n20:50;a café\n",
        "Time;Dream\n0:01:02,500;a dog, a cat\n0:20:50;a café\n",
        "62,5;a dog, a cat\n1250;a café",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "reports.csv").write_bytes(text.encode())
    assert read(path) == EXPECTED


def test_a_workbook_reads_the_same(tmp_path):
    book = Workbook()
    sheet = book.create_sheet()
    for row in (["Time", "Report"], [62.5, "a dog, a cat"], [datetime.time(0, 20, 50), "a café"]):
        sheet.append(row)
    book.save(tmp_path / "reports.xlsx")
    assert read(tmp_path / "reports.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"time,report\n1.250,a dog\n", "Line 2 .* could be 1.25 s or 1250 s"),
        (b"time,report\n0:30,a dog\n", "could be 30 s or 1800 s"),
        (b"time,report\n10,a dog\n23:41:07,a cat\n", "Line 3 .* outside the recording"),
        (b"time,report\n10,a dog\n,a cat\n", "Line 3 .* is no time"),
        (b"time,report\n62,5,a dog\n", "Line 2 .* more cells"),
        (b'time,report\n10,"a dog\n20,a cat\n', "Close its quote"),
        (b"Time of day,report\n0:10:00,a dog\n", "no elapsed time"),
        (b"seconds,onset,report\n1,2,a dog\n", "could each be the time"),
        (b"when,what,who\n1,a dog,me\n", "No table of reports"),
        (b"", "No table of reports"),
        ("time,report\n10,a café\n".encode("cp1252"), "Save it as CSV UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, data, message):
    (path := tmp_path / "reports.csv").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read(path)
