"""The sheet with the data is found, and its cells keep their values."""

from datetime import date, datetime, time

import openpyxl
import pytest

from typica.errors import TypicaError
from typica.tables.source import open_table

DATA = [
    ["zip", "ratio", "day", "at", "clock", "ok"],
    ["01234", 1 / 3, date(2024, 1, 31), datetime(2024, 1, 31, 10, 30), time(9, 15), True],
    [],
    [90210, 1e-12, "13/02/2024 ", datetime(2024, 2, 3), time(17), False],
    ["00501", "n/a", date(2024, 2, 4), None, None, True],
]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    for line in range(40):
        book.active.append([f"Note {line} about the data"])
    sheet = book.create_sheet("Data")
    for row in [[], [None, "Survey"], [], *([None, *row] for row in DATA)]:
        sheet.append(row)
    book.create_sheet("Codes").append(["code", "meaning"])
    book["Codes"].append([1, "one"])
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_the_data_sheet_is_chosen_and_read_exactly(workbook):
    table = open_table(workbook)
    assert (table.format, table.details) == ("xlsx", ('sheet "Data"', "1 title row skipped"))
    assert '("Codes"), pass --sheet' in table.notices[0]
    assert table.collect().to_dict(as_series=False) == {
        "zip": ["01234", "90210", "00501"],
        "ratio": [1 / 3, 1e-12, None],
        "day": [date(2024, 1, 31), date(2024, 2, 13), date(2024, 2, 4)],
        "at": [datetime(2024, 1, 31, 10, 30), datetime(2024, 2, 3), None],
        "clock": ["09:15:00", "17:00:00", None],
        "ok": [True, False, True],
    }


@pytest.mark.parametrize("sheet", ["Codes", "codes", "3", 3])
def test_a_sheet_is_named_or_numbered(workbook, sheet):
    assert open_table(workbook, sheet=sheet).collect().rows() == [(1, "one")]


def test_errors_name_the_remedy(workbook, saved):
    with pytest.raises(TypicaError, match='did you mean "Data"'):
        open_table(workbook, sheet="Dta")
    with pytest.raises(TypicaError, match="password or is damaged"):
        open_table(saved(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "locked.xlsx"))
