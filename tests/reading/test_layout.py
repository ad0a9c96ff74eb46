"""Which rows are data, and which names the columns."""

import io

import numpy as np
import pandas as pd
import pytest

from evenhand.errors import UserError
from evenhand.reading.source import ReadRequest
from evenhand.table.new_rows import read_whole

RANDOM = np.random.default_rng(0)
PEOPLE = pd.DataFrame(
    {
        "age": RANDOM.integers(18, 80, 40),
        "dose": RANDOM.normal(5, 1, 40).round(2),
        "town": RANDOM.choice(["Oslo", "Rome"], 40),
        "cured": RANDOM.choice(["yes", "no"], 40),
    }
)
HEADER, BODY = PEOPLE.to_csv(index=False, lineterminator="\n").split("\n", 1)
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(4))
PLAIN_HEADINGS = {
    "units": "years,mg,,",
    "units in brackets": "(a),[mg/kg],,",
    "units that only differ": "annum,grains,,",
    "ruled line": "---,---,---,---",
    "SurveyMonkey": "Open-Ended Response,Open-Ended Response,Response,Response",
    "Qualtrics": f"How old are you?,What dose?,Where do you live?,Were you cured?\n{IMPORT_IDS}",
    "Orange": "c,c,Oslo Rome,d\n,,,class",
    "Orange in full": "continuous,continuous,discrete,discrete\n,,meta,class",
}
HEADINGS = PLAIN_HEADINGS | {
    "questions": "How old are you?,What dose?,Where do you live?,Were you cured?",
    "another language": ",Antwort,Antwort,Antwort",
    "three rows": "Alter,Dosis,Stadt,Geheilt\nint,float,str,str",
}


def as_workbook(content):
    cells = pd.read_csv(io.StringIO(content), header=None, dtype=str, keep_default_na=False)
    cells.to_excel(saved := io.BytesIO(), header=False, index=False)
    return saved.getvalue()


@pytest.mark.parametrize(("saved", "target"), [(str, None), (str, "cured"), (as_workbook, None)])
@pytest.mark.parametrize("form", HEADINGS)
def test_the_first_row_names_the_columns_and_the_others_are_not_data(prepared, conformed, form, saved, target):
    content = saved(f"{HEADER}\n{HEADINGS[form]}\n{BODY}")
    result = prepared(content, target=target)
    assert result.table.classes == ["no", "yes"]
    assert result.table.features.to_dict("list") == PEOPLE.drop(columns="cured").to_dict("list")
    assert any("below the header" in finding.message for finding in result.findings)
    one_row = saved(f"{HEADER}\n{HEADINGS[form]}\n{BODY.splitlines()[0]}\n")
    assert [len(conformed(rows, result.schema)) for rows in (content, one_row)] == [40, 1]


@pytest.mark.parametrize("form", PLAIN_HEADINGS)
def test_plain_headings_are_known_to_a_model_that_never_saw_them(prepared, conformed, form):
    typed = conformed(f"{HEADER}\n{HEADINGS[form]}\n{BODY}", prepared(PEOPLE).schema)
    assert typed["age"].tolist() == PEOPLE["age"].tolist()


@pytest.mark.parametrize("target", [None, "Happy?"])
@pytest.mark.parametrize("last", ["Response", ""])
def test_a_surveys_options_name_the_gaps_in_its_questions(prepared, conformed, target, last):
    ticks = [[pet * (RANDOM.random() < 0.5) for pet in ("Cat", "Dog", "Eel")] for _ in range(40)]
    rows = "".join(f"{n % 7},{','.join(row)},{'yn'[n % 2]}\n" for n, row in enumerate(ticks))
    content = f"Age,Pets?,,,Happy?\n,Cat,Dog,Eel,{last}\n{rows}"
    result = prepared(content, target=target)
    assert (list(result.columns), result.schema.target) == (["Age", "Pets?", "Dog", "Eel"], "Happy?")
    assert len(result.table.rows) == len(conformed(content, result.schema)) == 40


@pytest.mark.parametrize("above", ["Person,,Outcome,", "Trial,2024,,", "Trial,,,"])
def test_a_row_above_a_complete_header_is_a_title(prepared, above):
    assert list(prepared(f"{above}\n{HEADER}\n{BODY}").columns) == ["age", "dose", "town"]


@pytest.mark.parametrize("roles", ["\t\tclass", "\t\t", "m\t\tc"])
def test_oranges_letters_are_no_values_though_the_columns_have_them_too(prepared, conformed, roles):
    rows = pd.DataFrame({"p": RANDOM.choice(list("cdm"), 40), "q": RANDOM.choice(list("dx"), 40), "y": PEOPLE["cured"]})
    content = f"p\tq\ty\nd\td\td\n{roles}\n" + rows.to_csv(sep="\t", header=False, index=False)
    result = prepared(content)
    assert (result.table.classes, len(conformed(content, result.schema))) == (["no", "yes"], 40)


def test_questions_above_identifiers_and_free_text(prepared):
    rows = "".join(
        f"R_{n}x,the {'abcdef'[n % 6]} part {'ghijklm'[n % 7]} broke,{'ab'[n % 4 // 2]}\n" for n in range(40)
    )
    assert prepared(f"id,Q1,Q2\nResponse ID,What happened?,Rating\n{rows}").table.classes == ["a", "b"]


def test_orange_declares_the_label(prepared):
    assert prepared(f"{HEADER}\nc,c,d,d\n,,class,\n{BODY}").schema.target == "town"


@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_a_header_that_is_one_name_short_aligns_to_the_right(prepared, conformed, separator):
    content = PEOPLE.set_index("cured").to_csv(sep=separator, index_label=False)
    result = prepared(content, target="0")
    assert result.table.features.to_dict("list") == pd.read_csv(io.StringIO(content), sep=separator).to_dict("list")
    assert result.table.classes == ["no", "yes"]
    assert conformed(content, result.schema).equals(result.table.features)


def test_a_model_from_the_first_reader_keeps_its_names(prepared, conformed):
    schema = prepared(f"a,b,c,\n{BODY}", target="c").schema.model_copy(update={"reader": 1})
    assert conformed(f"a,b,c\n{BODY}", schema)["Unnamed: 3"].tolist() == PEOPLE["cured"].tolist()
    assert conformed(f"a,b,c,\nyears,mg,,cured\n{BODY}", schema)["a"].tolist() == PEOPLE["age"].tolist()


ODD_ROWS = [
    "Newco,pending,",
    "Newco,pending",
    "Newco,tbd,",
    "Newco,(pending),",
    ",pending,",
    "Smith and Sons Ltd,,",
    "Smith and Sons Ltd",
    "Re: the Smith account,,",
    "#A12,7",
    "Total,1500,",
]


def firms(repeating):
    names = [f"Firm{n % 3 if repeating else n}" for n in range(30)]
    return [f"{name},{1000 + 37 * (n * 7 % 30)},{'ab'[n % 2]}" for n, name in enumerate(names)]


@pytest.mark.parametrize("repeating", [True, False])
@pytest.mark.parametrize("odd", ODD_ROWS)
def test_an_odd_row_is_a_row_wherever_it_stands(prepared, save, odd, repeating):
    rows = firms(repeating)
    schema = prepared("\n".join(["firm,income,churn", *rows, ""])).schema
    for place in (0, 15, 30):
        lines = [*rows[:place], odd, *rows[place:]]
        content = "\n".join(["firm,income,churn", *lines, ""])
        read = read_whole(ReadRequest(save(content, "new.csv")), schema)[0]
        assert read.index.size == 31
        assert read["income"].iloc[(place + 1) % 31] == float(lines[(place + 1) % 31].split(",")[1])
        trained = prepared(content)
        assert (len(trained.table.rows), trained.schema.headings) == (30, ())
        assert any(finding.message.startswith(("Left out 1 row", "Skipped 1 row")) for finding in trained.findings)


@pytest.mark.parametrize("odd", ["pending,TBD,,", "pending,pending,Bern,", "unsure,,Bern", "n/k,,Bern,"])
def test_a_first_row_of_placeholders_gets_an_answer(prepared, conformed, odd):
    assert len(conformed(f"{HEADER}\n{odd}\n{BODY}", prepared(PEOPLE).schema)) == 41


def test_a_labelled_first_row_with_placeholders_is_trained_on(prepared):
    assert len(prepared(f"{HEADER}\npending,pending,Bern,yes\n{BODY}").table.rows) == 41


@pytest.mark.parametrize("end", ["\n", ""])
@pytest.mark.parametrize("unlabelled", [1, 5, 20])
@pytest.mark.parametrize("cells", ["the {0} part broke again", "{0}.5", "Acme and Co,{0}.5"])
def test_unlabelled_rows_may_end_early(prepared, conformed, cells, unlabelled, end):
    header = "firm,x,y" if "," in cells else "x,y"
    rows = [f"{cells.format(n)},{'ab'[n % 2]}" for n in range(20)]
    schema = prepared("\n".join([header, *rows, ""])).schema
    rows[-unlabelled:] = [row[:-2] for row in rows[-unlabelled:]]
    assert len(conformed("\n".join([header, *rows]) + end, schema)) == 20


def test_an_odd_first_row_is_no_header_for_a_model_that_had_none(prepared, conformed):
    rows = "\n".join([*firms(repeating=True), ""])
    assert len(conformed(f"Newco,pending,\n{rows}", prepared(rows).schema)) == 31


@pytest.mark.parametrize("footer", ["Total,46095,", "Source: the ledger,,", "* estimated,,", "(30 rows)"])
def test_totals_and_notes_get_no_answer(prepared, conformed, footer):
    content = "\n".join(["firm,income,churn", *firms(repeating=False), ""])
    assert len(conformed(content + footer, prepared(content).schema)) == 30


def test_a_note_under_a_first_column_of_labels_is_no_class(prepared):
    content = PEOPLE[["cured", "age", "dose"]].to_csv(index=False) + "Collected by the clinic,,\n"
    assert prepared(content, target="cured").table.classes == ["no", "yes"]


def test_a_file_that_is_cut_off_before_a_feature_gets_no_answers(prepared, conformed):
    with pytest.raises(UserError, match="cut off"):
        conformed(f"{HEADER}\n{BODY}41,5.", prepared(PEOPLE).schema)
