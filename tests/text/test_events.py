import datetime as dt
import json
import pickle
from decimal import Decimal

import numpy as np
import pytest

from fastvec import Corpus, CorpusError, FastvecWarning, SettingError

COLUMNS = {"group": "customer", "item": "item", "order": "time"}
ROWS = [
    ("bob", "jam", dt.datetime(2024, 2, 13, 0, 5)),
    ("ann", "red wine", dt.datetime(2024, 1, 2, 13, 0)),
    ("ann", "tea", dt.datetime(2024, 1, 2, 9, 30)),
    ("ann", "007", dt.datetime(2024, 1, 2, 13, 0)),
    ("bob", "tea", dt.datetime(2024, 2, 1, 0, 0)),
    ("ann", "jam", dt.datetime(2024, 1, 2, 12, 30)),
]
RECORDS = [dict(zip(COLUMNS.values(), row, strict=True)) for row in ROWS]
EXPECTED = [("ann", ["tea", "jam", "red wine", "007"]), ("bob", ["tea", "jam"])]


def grouped(table, **arguments):
    corpus = Corpus.from_events(table, **COLUMNS | arguments)
    return list(zip(corpus.groups, corpus, strict=True))


def csv(layout="%Y-%m-%dT%H:%M", mark=",", header=True):
    rows = [COLUMNS.values()] * header + [(*row[:2], f'"{row[2]:{layout}}"') for row in ROWS]
    return "".join(mark.join(row) + "\n" for row in rows)


def in_order(times, **arguments):
    rows = [("ann", place, time) for place, time in enumerate(times)]
    return list(Corpus.from_events(rows, group=0, item=1, order=2, **arguments))


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d %H:%M:%S.%f",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d-%b-%Y %H:%M",
        "%B %d, %Y %I:%M:%S %p",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y%m%d%H%M",
    ],
)
def test_groups_are_in_time_order_however_dates_are_written(layout, write):
    assert grouped(write(csv(layout), "events.csv")) == EXPECTED


def test_files_as_people_save_them(write):
    excel = "\ufeffsep=;\nOrders;;\n" + csv(mark=";").replace("item", " Item") + ";;\n\n"
    assert grouped(write(excel.replace("ann;j", " ann ;j").replace("\n", "\r\n"))) == EXPECTED
    assert grouped(write(csv(mark="\t").encode("utf-16")), encoding="utf-16") == EXPECTED
    assert grouped(write(csv(header=False)), group=0, item=1, order=-1) == EXPECTED
    assert grouped(write("\n".join(json.dumps(row, default=str) for row in RECORDS))) == EXPECTED
    header, *lines = csv().splitlines(keepends=True)
    assert grouped(write("".join([header, *lines[:3], header, *lines[3:]]))) == EXPECTED
    write("".join([header, *lines[:3]]), "log/1.csv")
    assert grouped(write("".join([header, *lines[3:]]), "log/2.csv").parent) == EXPECTED


@pytest.mark.parametrize("delimiter", [None, "::"])
def test_the_double_colons_of_movielens(delimiter, write):
    ratings = write('1::11::5::978300760\n1::9" pie::3::978300100\n', "ratings.dat")
    assert grouped(ratings, group=0, item=1, order=3, delimiter=delimiter) == [
        ("1", ['9" pie', "11"])
    ]


def test_advice_names_only_options_that_there_are(write):
    with pytest.raises(CorpusError, match=r"not cut into columns.*delimiter="):
        grouped(write("customer item time\nann tea 1\n"))
    with pytest.raises(CorpusError, match="line 2, is not JSON") as raised:
        grouped(write('{"customer": 1, "item": 2, "time": 3}\n{"customer": 1,\n'))
    assert "errors=" not in str(raised.value)


def test_cells_as_databases_give_them():
    rows = [(Decimal(7), b"tea", dt.timedelta(hours=2)), (7, "jam\0\0", dt.timedelta(hours=1))]
    assert repr(grouped(rows, group=0, item=1, order=2)) == "[(7, ['jam', 'tea'])]"


@pytest.mark.parametrize("barcode", ["5.01235E+12", "5,01235E+12", 2.0**53, 2.0**60])
def test_ids_that_have_lost_digits_get_a_warning(barcode):
    with pytest.warns(FastvecWarning, match="row 2, has the item .* lost its last digits"):
        grouped([("ann", "1E10"), ("ann", barcode)], group=0, item=1, order=None)


def test_tables_in_memory_and_parquet(tmp_path):
    pandas, arrow = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    frame = pandas.DataFrame(RECORDS)
    frame.to_parquet(tmp_path / "events.parquet")
    arrays = {name: frame[name].to_numpy() for name in frame}
    others = arrow.Table.from_pandas(frame), tmp_path / "events.parquet", frame.itertuples()
    zoned = frame.assign(time=frame["time"].dt.tz_localize("Asia/Tokyo"))
    frames = frame, frame.astype("category"), zoned, zoned.convert_dtypes(dtype_backend="pyarrow")
    for table in (*frames, frame.to_records(), arrays, iter(RECORDS), *others):
        assert grouped(table) == EXPECTED


def test_integers_stay_integers_even_where_a_gap_made_them_floats(write):
    pandas, _ = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    times = pandas.to_datetime(["2024-01-01", "2024-01-02", None])
    frame = pandas.DataFrame({"customer": [7, None, 7], "item": [1, 2, 3], "time": times})
    with pytest.warns(FastvecWarning, match="left out 2 .* row 2, has no group"):
        assert repr(grouped(frame)) == "[(7, [1])]"
    with pytest.warns(FastvecWarning, match="left out 2"):
        assert grouped(frame.astype({"time": "date32[pyarrow]"})) == [(7, [1])]
    with pytest.warns(FastvecWarning, match="left out 2"):
        assert grouped(write(frame.to_csv())) == [("7", ["1"])]


def test_guests_do_not_become_one_customer(write):
    text = csv() + "".join(f"{who},tea,2024-01-01\n" for who in ("NULL", "", "n/a", "#REF!"))
    with pytest.warns(FastvecWarning, match="left out 4 .* line 8, has no group"):
        assert grouped(write(text)) == EXPECTED


def test_without_times_the_rows_are_in_order():
    assert grouped(RECORDS, order=None) == [
        ("bob", ["jam", "tea"]),
        ("ann", ["red wine", "tea", "007", "jam"]),
    ]


@pytest.mark.parametrize("gap", ["30min", "0.5 hours", 1800, "1800", dt.timedelta(minutes=30)])
def test_only_a_pause_longer_than_the_gap_cuts(gap):
    assert grouped(RECORDS, gap=gap) == [
        ("ann", ["tea"]),
        ("ann", ["jam", "red wine", "007"]),
        ("bob", ["tea"]),
        ("bob", ["jam"]),
    ]


def test_numbers_and_zones_are_compared_by_value():
    assert in_order(["10", "9", "9.5", "20"], gap=5) == [[1, 2, 0], [3]]
    assert in_order([str(17 * 10**17 + 1), str(17 * 10**17)]) == [[1, 0]]
    assert in_order(["2024-01-01T10:00Z", "2024-01-01 11:00+02:00"]) == [[1, 0]]
    assert in_order(["20240201", "20240131"], date_format="%Y%m%d", gap="1d") == [[1, 0]]


def test_a_date_that_can_be_read_in_two_ways_needs_its_format():
    times = ["01/01/2024 8:00", "01/02/2024 9:00", "02/01/2024 9:00"]
    with pytest.raises(CorpusError, match=r"row 2.*01 February 2024 or 02 Jan.*'%d/%m/%Y %H:%M'"):
        in_order(times)
    assert in_order(times, date_format="%d/%m/%Y %H:%M") == [[0, 2, 1]]
    assert in_order(times, date_format="%m/%d/%Y %H:%M") == [[0, 1, 2]]
    assert in_order([*times, "13/01/2024"]) == [[0, 2, 3, 1]]


@pytest.mark.parametrize(
    ("times", "arguments", "message"),
    [
        (["13/01/2024", "01/13/2024"], {}, "row 2.*not written as the others"),
        (["13/12/11"], {}, "13 December 2011 or 11 December 2013"),
        (["2024-01-01", "2024-01-01 25:00"], {}, "row 2.*is no date"),
        (["time", "1", "2"], {}, "row 1.*'time'.*no number"),
        ([1707903000000, 1707904000], {}, "row 2.*in seconds, though others"),
        (["13022024", "14012024"], {}, "year last.*'%d%m%Y'"),
        (["2024-01-01T10:00Z", "2024-01-01T10:00"], {}, "row 2.*no time zone"),
        (["2024-01-01"], {"date_format": "%d/%m/%Y"}, "does not fit"),
        ([1, 2], {"gap": "30min"}, "in their units"),
        ([1, 2], {"gap": "soon"}, "gap must be"),
        ([[1]], {}, "one value in each cell"),
        ([None], {}, "every event has an empty cell"),
        ([], {}, "no events"),
    ],
)
def test_times_that_cannot_be_ordered(times, arguments, message):
    with pytest.raises((CorpusError, SettingError), match=message):
        in_order(times, **arguments)


def test_mistaken_columns(write):
    for table in (write(csv()), RECORDS, {"customer": [1], "item": [2], "time": [3]}):
        with pytest.raises(CorpusError, match="no column 'sku'"):
            grouped(table, item="sku")
    with pytest.raises(SettingError, match="gap needs"):
        grouped("never read.csv", order=None, gap=5)
    with pytest.raises(SettingError, match="different columns"):
        grouped("never read.csv", item="customer")


def test_groups_follow_their_documents(tmp_path):
    corpus = Corpus.from_events(RECORDS, **COLUMNS)
    corpus.save(tmp_path / "events.fv")
    for twin in (Corpus(tmp_path / "events.fv"), pickle.loads(pickle.dumps(corpus))):
        assert twin.groups == ["ann", "bob"]
    assert corpus[np.array([1, 1, 0])].groups == ["bob", "bob", "ann"]
    assert Corpus(["a b"])[:1].groups is None
