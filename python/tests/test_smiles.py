"""The converter, against OGB's own files for ogbg-molhiv."""

import csv
import gzip
import itertools
import json
import os
import zipfile
from pathlib import Path

import pytest
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

import curbench

SPLITS = ("train", "valid", "test")
# Twenty molecules, each with a ring of its own.
RINGS = [f"C1{'C' * size}1" for size in range(2, 22)]


@pytest.fixture(scope="module")
def hiv():
    shared = Path(__file__).parents[3] / "shared" / "data"
    path = Path(os.environ.get("CURBENCH_TEST_DATA", shared), "ogb", "hiv.zip")
    if not path.exists() and not os.environ.get("CI"):
        pytest.skip("no real datasets in ../shared/data or $CURBENCH_TEST_DATA")
    return zipfile.Path(path, "hiv/")


def lines(folder, name):
    return gzip.decompress((folder / f"{name}.csv.gz").read_bytes()).decode().splitlines()


def graphs(folder):
    """Yields each graph's atoms, bonds and edges."""
    atoms, bonds, edges = (
        iter(lines(folder, f"raw/{name}")) for name in ("node-feat", "edge-feat", "edge")
    )
    counts = zip(
        lines(folder, "raw/num-node-list"), lines(folder, "raw/num-edge-list"), strict=True
    )
    for nodes, links in counts:
        yield (
            list(itertools.islice(atoms, int(nodes))),
            list(itertools.islice(bonds, int(links))),
            list(itertools.islice(edges, int(links))),
        )


def skeleton(graph):
    atoms, _, edges = graph
    return [atom.split(",")[0] for atom in atoms], [set(edge.split(",")) for edge in edges]


def convert_hiv(hiv, count):
    """RDKit has changed its mind on some bonds since OGB ran it, so a few features differ."""
    Path("hiv.csv").write_text("\n".join(lines(hiv, "mapping/mol")[: count + 1]))
    with pytest.warns(UserWarning, match="more bonds than RDKit permits"):
        ours = Path(curbench.convert_smiles("hiv.csv", "ours")["dir"])
    assert lines(ours, "raw/graph-label") == lines(hiv, "raw/graph-label")[:count]
    same = 0
    for got, want in zip(graphs(ours), itertools.islice(graphs(hiv), count), strict=True):
        assert skeleton(got) == skeleton(want)
        same += got == want
    assert same >= 0.99 * count
    return ours


def test_a_part_of_hiv(hiv):
    ours = convert_hiv(hiv, 1000)
    smiles = [row["smiles"] for row in csv.DictReader(lines(hiv, "mapping/mol"))]
    parts = [[int(graph) for graph in lines(ours, f"split/scaffold/{part}")] for part in SPLITS]
    assert [len(part) for part in parts] == [800, 100, 100]
    beyond_rdkit = (137, 987)
    scaffolds = [
        {MurckoScaffoldSmiles(smiles[graph]) for graph in part if graph not in beyond_rdkit}
        for part in parts
    ]
    assert not any(a & b for a, b in itertools.combinations(scaffolds, 2))


@pytest.mark.full
def test_the_whole_of_hiv(hiv):
    ours = convert_hiv(hiv, 41_127)
    for part in SPLITS:
        assert lines(ours, f"split/scaffold/{part}") == lines(hiv, f"split/scaffold/{part}")


def test_stereochemistry_which_hiv_lacks():
    Path("a.csv").write_text("smiles\nCl[C@H](/C=C/C)Br\nCl[C@@H](/C=C\\C)Br\n")
    curbench.convert_smiles("a.csv", "a", no_labels=True)
    (atoms, bonds, _), (mirrored_atoms, mirrored_bonds, _) = graphs(Path("a"))
    # The first pair is the example in OGB's own features.py.
    assert (atoms[1], bonds[2]) == ("5,2,4,5,1,0,2,0,0", "1,2,0")
    assert (mirrored_atoms[1], mirrored_bonds[2]) == ("5,1,4,5,1,0,2,0,0", "1,1,0")


def test_a_spreadsheet_trains_and_predicts_in_its_own_words():
    rows = [f"m{i};{ring};{'weak' if i % 2 else 'strong'}" for i, ring in enumerate(RINGS)]
    faulty = ["x1;C1CC;weak", "x2;C Cl;weak", "x3;CCé;weak", f"x4;{'C' * 1001};weak", "x5;CC;"]
    text = "\r\n".join(["Assay 7", "", "ID;Canonical SMILES;Binding;Compound name", *faulty, *rows])
    Path("assay.csv").write_text(text, encoding="utf-8-sig", newline="")
    with pytest.warns(UserWarning):
        converted = curbench.convert_smiles("assay.csv", "assay")
    assert converted["split"] == {"train": 16, "valid": 2, "test": 2}
    assert converted["warnings"] == [
        "skipped 1 row without a label (first: assay.csv, line 8)",
        "skipped 3 molecules that RDKit cannot read (first: id 'x1', 'C1CC')",
        f"skipped 1 molecule of more than 1000 characters (first: id 'x4', '{'C' * 40}')",
    ]

    result = curbench.run(converted["dir"], net="gcn", epochs=1, threads=1, quiet=True)
    with Path(result["dir"], "examples.csv").open() as file:
        trained = {row["id"]: row["class"] for row in csv.DictReader(file)}
    assert trained == {f"m{i}": "weak" if i % 2 else "strong" for i in range(4, 20)}

    Path("new.csv").write_text("smiles\nCCO\n?\nc1ccccc1\n")
    with pytest.warns(UserWarning, match="id '1'"):
        curbench.convert_smiles("new.csv", "new", no_labels=True)
    predicted = curbench.predict(result, "new")
    assert [row["id"] for row in predicted] == ["0", "2"]
    assert set(predicted[0]["probabilities"]) == {"strong", "weak"}


def test_a_table_keeps_its_own_split():
    rows = [("?", "train"), ("C", "test"), ("CC", "train"), ("CCC", "train"), ("CO", "test")]
    objects = [{"mol": mol, "y": i % 2, "split": part} for i, (mol, part) in enumerate(rows)]
    Path("a.json").write_text(json.dumps(objects))
    with pytest.warns(UserWarning):
        curbench.convert_smiles("a.json", "a")
    parts = [lines(Path("a"), f"split/table/{part}") for part in SPLITS]
    assert parts == [["1", "2"], [], ["0", "3"]]


def test_without_a_scaffold_split():
    Path("a.csv").write_text("".join(f"{'C' * (i + 1)},{i % 2}\n" for i in range(20)))
    flags = {"no_header": True, "smiles_column": 1}
    with pytest.raises(ValueError, match="too few scaffolds"):
        curbench.convert_smiles("a.csv", "a", **flags)
    assert [path.name for path in Path().iterdir()] == ["a.csv"]

    assert curbench.convert_smiles("a.csv", "a", scaffold_split=False, **flags)["molecules"] == 20
    assert not Path("a/split").exists()
    with pytest.raises(ValueError, match="a exists"):
        curbench.convert_smiles("a.csv", "a", scaffold_split=False, **flags)


def test_a_split_that_lacks_a_class():
    rows = "".join(f"{ring},{int(i >= 10)}\n" for i, ring in enumerate(RINGS))
    Path("a.csv").write_text("smiles,label\n" + rows)
    with pytest.warns(UserWarning, match="split has no molecule of the class '1'"):
        assert len(curbench.convert_smiles("a.csv", "a")["warnings"]) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "formula,label\nC,0\nCC,1\n", "--smiles-column"),
        ("a.csv", "smiles,a,b\nC,0,1\nCC,1,0\n", "--label-column"),
        ("a.csv", "smiles\nC\nCC\n", "--no-labels"),
        ("a.csv", "smiles,y,smiles\nC,0,C\nCC,1,C\n", "two columns"),
        ("a.csv", "drug,y\naspirin,0\nibuprofen,1\n", 'no molecule is left .SMILES from "drug"'),
        ("a.csv", "smiles,y\n" + "".join(f"C,{i % 30 / 4}\n" for i in range(90)), "regression"),
        ("a.csv.gz", "", "not gzip"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_tables(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(ValueError, match=message):
        curbench.convert_smiles(name, "a")
    assert not Path("a").exists()


def test_the_commands_warning_names_the_converter():
    rows = "".join(f"{ring}(=O),{i},{i % 2}\n" for i, ring in enumerate(RINGS))
    Path("a.csv").write_text("smiles,weight,label\n" + rows)
    result = curbench.run("a.csv", net="linear", epochs=1, quiet=True)
    assert any(f"curbench.{curbench.convert_smiles.__name__}" in w for w in result["warnings"])
