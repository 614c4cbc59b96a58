import gzip
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from plyground.data.dataset import Dataset
from plyground.data.table.source import TableData
from plyground.engines.inference.network import Network
from plyground.errors import UserError

TEXT = "f2,f10,eval,result\n1,200,0.5,1\n0,3,-1.25,-1\n7,0,2,0\n"
ROWS = {"features": [[1, 200], [0, 3], [7, 0]], "eval": [0.5, -1.25, 2], "result": [1, -1, 0]}


def read(folder, content, **settings):
    path = folder / "table"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    table = TableData(path=path, **settings)
    (shard,) = table.write_shards(Path(mkdtemp(dir=folder)), table.own_features())
    return {name: rows.tolist() for name, rows in shard.columns().items() if name != "game"}


def parquet(**columns):
    sink = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(pyarrow.table(columns), sink)
    return sink.getvalue().to_pybytes()


SAVED = {
    "plain": TEXT,
    "semicolons": TEXT.replace(",", ";"),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "quoted decimal commas": TEXT.replace("0.5", '"0,5"').replace("-1.25", '"-1,25"'),
    "tabs in UTF-16": TEXT.replace(",", "\t").encode("utf-16"),
    "BOM and CRLF": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "blank rows": TEXT.replace("\n", "\n\n,,,\n"),
    "titles": "sep=,\nPositions, eval\n\n" + TEXT,
    "Latin-1 title": ("Données\n" + TEXT).encode("latin-1"),
    "case, order and spaces": "Result , F10, EVAL,f2\n1, 200, .5,1.0\n-1,3,−1.25,0\n0,0,2e0,+7",
    "an index column": ",f2,f10,eval,result\n0,1,200,0.5,1\n1,0,3,-1.25,-1\n2,7,0,2,0\n",
    "a named index": "Index,f2,f10,eval,result\n5,1,200,0.5,1\n2,0,3,-1.25,-1\n9,7,0,2,0\n",
    "R's default": '"f2" "f10" "eval" "result"\n"1" 1 200 0.5 1\n"4" 0 3 -1.25 -1\n"5" 7 0 2 0\n',
    "R's, unquoted": "f2 f10 eval result\n1 1 200 0.5 1\n2 0 3 -1.25 -1\n3 7 0 2 0\n",
    "UTF-16 with no BOM": TEXT.encode("utf-16-be"),
    "old Mac line ends": TEXT.replace("\n", "\r"),
    "a quote in a comment": TEXT.replace("0,3", '# the second, "deep\n0,3'),
    "a row commented out": TEXT + "#9,9,9,0\n# 9,9,9,0\n",
    "ids with a hash": "game,f2,f10,eval,result\n#1,1,200,0.5,1\n#a,0,3,-1.25,-1\nb,7,0,2,0\n",
    "two files joined": "\ufeff" + TEXT.replace("7,", "\ufeffF2,f10,eval,result\n7,"),
    "a total": TEXT + "Total,203,1.25,0\n",
    "a total in another language": "game,f2,f10,eval,result\n"
    + "a,1,200,0.5,1\na,0,3,-1.25,-1\nb,7,0,2,0\nSumme,8,203,1.25,0\n",
    "a total with no caption": TEXT + "8,203,1.25,0\n",
    "a title in another code page": ("Данные Ѓ\n" + TEXT).encode("cp1251"),
    "gzip": gzip.compress(TEXT.encode()),
    "Parquet": parquet(EVAL=[0.5, -1.25, 2], f10=[200, 3, 0], f2=[1, 0, 7], result=[1, -1, 0]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    assert read(tmp_path, SAVED[way]) == ROWS


def test_the_rows_read_and_the_lines_skipped_are_counted(tmp_path):
    (path := tmp_path / "t").write_text("Title\n" + TEXT + "\n# one\n# two\n" + TEXT)
    table, said = TableData(path=path), []
    table.write_shards(tmp_path, table.own_features(), said.append)
    kinds = "1 title, 1 blank, 2 comment, 1 repeated header"
    assert said[0].startswith(f"Read 6 rows of {path}, and skipped 5 lines ({kinds}).")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("rows", [1, 20_000])
def test_a_name_keeps_its_letters(tmp_path, encoding, rows):
    (path := tmp_path / "t").write_text("Größe,eval,game\n" + "1,2,üü\n" * rows, encoding)
    assert TableData(path=path).layout.features == ("größe",)


@pytest.mark.parametrize(("games", "length"), [(3, 10), (1500, 47)])
def test_without_a_game_column_no_game_is_on_both_sides_of_the_split(tmp_path, games, length):
    rows = (f"1,{(game + 1) * (-1) ** ply}\n" for game in range(games) for ply in range(length))
    (path := tmp_path / "t").write_text("a,margin\n" + "".join(rows))
    table = TableData(path=path)
    data = Dataset(table.write_shards(tmp_path, table.own_features()))
    (training,), (validation,) = data.training(data.training_rows, 0), data.validation(10**6)
    assert not set(abs(training["margin"])) & set(abs(validation["margin"]))
    assert data.validation_rows <= data.rows / 3


@pytest.mark.parametrize("line", ["\n", " " * 9999 + "\n"], ids=["short", "long"])
def test_a_flood_of_blank_lines_is_refused(tmp_path, monkeypatch, line):
    monkeypatch.setattr("plyground.data.table.delimited._MAX_SKIPPED", 1000)
    with pytest.raises(UserError, match="too many blank lines"):
        read(tmp_path, gzip.compress((TEXT + line * (2000 if line == "\n" else 20)).encode()))


def test_a_column_is_a_row_number_only_if_its_values_say_so(tmp_path):
    def features(header, first_column):
        path = tmp_path / "t"
        path.write_text(header + "".join(f"\n{value},1,0" for value in first_column))
        return TableData(path=path).layout.features

    assert features("x,a,eval", range(1, 300)) == ("a",)
    assert features("index,a,eval", [*range(9), *range(9)]) == ("a",)
    assert features("index,a,eval", [3, 0, 3, 1, 0]) == ("a", "index")
    assert features("ply,a,eval", [*range(30), *range(30)]) == ("a", "ply")


def test_a_kept_column_is_a_feature_although_it_counts_up(tmp_path):
    text = "Row,id,a,eval\n1,7,5,0\n2,8,5,1\n3,9,6,0\n"
    assert read(tmp_path, text, keep=("ROW",))["features"] == [[5, 1], [5, 2], [6, 3]]
    with pytest.raises(UserError, match="no feature column line to keep"):
        read(tmp_path, text, keep=("line",))


def test_an_ignored_column_may_hold_anything(tmp_path):
    noted = 'f2,f10,eval,result,Note\n1,200,0.5,1,"a,\n\nb"\n0,3,-1.25,-1,\n7,0,2,0,x\n'
    assert read(tmp_path, noted, ignore=("note",)) == ROWS


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (TEXT.replace("200", "256"), "row 2, column f10: 256 is not a whole number from 0 to 255"),
        ("Title\n\n" + TEXT.replace("7,", "-1,"), "row 6, column f2: -1 is not"),
        (TEXT.replace("7,", "1.5,"), "row 4, column f2: 1.5 is not a whole"),
        (TEXT.replace("0,3", "0,three"), "row 3, column f10: 'three' is not a number"),
        (TEXT.replace("0.5", ""), "row 2, column eval: it is empty"),
        (TEXT.replace("0.5", "nan"), "row 2, column eval"),
        (TEXT.replace("0.5", "1e40"), "row 2, column eval"),
        (
            TEXT.replace("2,0\n", "2,0.5\n"),
            "row 4, column result: 0.5 is not a whole number from -1",
        ),
        (TEXT.replace("0.5", "0,5"), "row 2 has 5 cells"),
        (TEXT.replace("0.5", '"1,250"'), "may be a fraction or thousands"),
        (TEXT.replace(",", ";").replace("0.5", "0,5"), "row 3, column eval: '-1.25' has a point"),
        (TEXT.replace("f10", "F2"), "two columns called f2"),
        ("a,b\n1,2\n", "no header with a column called eval"),
        ("a,eval\n", "no rows"),
        (TEXT.replace("7,", "#N/A,"), "row 4, column f2: '#N/A' is not a number"),
        (TEXT.replace("200", "2_0"), "row 2, column f10: '2_0' is not a number"),
        ('a,eval,game\n1,2,"x\n3,4,y\n5,6,z"\n', "row 2 opens a quote that takes in the rows"),
        ("a,eval\n1,0,5\n7,2,5\n", "row 2 has 3 cells"),
        (gzip.compress(TEXT.encode())[:-12], "table: "),
        (parquet(a=[1, 300], eval=[0, 0]), "row 2, column a: 300 is not"),
        (parquet(a=[1, None], eval=[0, 0]), "row 2, column a: it is empty"),
        (parquet(a=["1", "x"], eval=[0, 0]), "row 2, column a: 'x' is not a number"),
    ],
    ids=range(22),
)
def test_what_does_not_fit_is_refused_with_its_place(tmp_path, content, reason):
    with pytest.raises(UserError, match=reason):
        read(tmp_path, content)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(way=st.sampled_from(list(SAVED)), place=st.integers(0, 2000), junk=st.binary(max_size=4))
def test_a_damaged_table_is_refused_or_read(tmp_path, way, place, junk):
    content = SAVED[way].encode() if isinstance(SAVED[way], str) else SAVED[way]
    place %= len(content)
    try:
        rows = read(tmp_path, content[:place] + junk + content[place + 1 :])
    except UserError as error:
        assert str(tmp_path) in str(error)
    else:
        assert all(np.isfinite(column).all() for column in rows.values())


@pytest.mark.parametrize("kind", ["csv.gz", "parquet"])
def test_gendatas_table_trains_the_same_network_as_its_shards(cli, kind):
    cli("gendata", "games=25", "nodes=50", f"table={kind}", "out=made")
    train = ("train", "model=azul_32x16", "trainer=scratch", "match=null", "seed=1")
    cli(*train, "data.dir=made", "out=a")
    cli(*train, "data=table", f"data.path=made/table.{kind}", "out=b")
    assert len({Network.load(f"{run}/net.safetensors").fingerprint for run in "ab"}) == 1


def test_a_strangers_table_trains_on_the_labels_that_it_has(cli):
    x = np.random.default_rng(0).integers(0, 10, (6000, 2))
    Path("mine.csv").write_text("b,a,margin\n" + "".join(f"{b},{a},{a - 2 * b}\n" for a, b in x))
    ran = cli(
        "train",
        "data=table",
        "data.path=mine.csv",
        "trainer=scratch",
        "trainer.batch_size=64",
        "out=a",
    )
    network = Network.load("a/net.safetensors")
    assert network.training["inputs"] == ["a", "b"]
    assert network.reference(np.array([[8, 1], [2, 5]]))[:, 0] == pytest.approx([6, -8], abs=0.2)
    assert "model.value_mix is 0.0" in ran.out
    assert "Read 6,000 rows of mine.csv, and skipped 0 lines." in ran.out
