import pytest

from fuzzydsl.data.documents.mentions import count_mentions, count_words
from fuzzydsl.errors import ModelError

MENTIONS = [
    ("C++, C#, C and Objective-C", {"C": 1, "C++": 1, "C#": 1, "Objective-C": 1}),
    ("C/C++17 and c#.NET", {"C": 1, "C++": 1, "C#": 1, ".NET": 1}),
    ("ASP.NET, .NET, net income", {".NET": 1, "ASP.NET": 1}),
    ("R&D in R; go to Go, Golang", {"R": 1, "Go|Golang": 2}),
    ("Node.js NodeJS node js, node", {"Node.js": 3}),
    ("JavaScript, Java8, JAVA, https://java.com", {"Java": 2, "JavaScript": 1}),
    ("machine-learning; machine\nlearning; machine, learning", {"machine learning": 2}),
    ("SQL Server, MySQL, SQL", {"SQL": 1, "SQL Server": 1}),
    ("APIs, queries, excellent in design", {"API": 1, "query": 1, "Excel": 0, "InDesign": 0}),
    ("Air\ufb02ow, Kuber-\nnetes, Java\u2122", {"Airflow": 1, "Kubernetes": 1, "Java": 1}),
    ("Kuber-\r\nnetes Kuber\ufffenetes Kuber\u00ad\n netes Kuber\u200bnetes Kuber-netes", {"Kubernetes": 4}),
    ("C\u266f, \uff2a\uff41\uff56\uff41, Cafe\u0301, STRASSE", {"C#": 1, "Java": 1, "café": 1, "Straße": 1}),
    ("java@example.org WWW.JAVA.example/java me@java.example Java @ work", {"Java": 1}),
    ("machine https://example.org learning", {"machine learning": 0}),
    ("SQL. Server SQL\n \nServer SQL \u2022 Server SQL\n- Server SQL\r\nServer", {"SQL": 4, "SQL Server": 1}),
    ("patches, boxes, patchs, boxs, gateways", {"patch": 1, "box": 1, "gateway": 1}),
    ("HR Hr hr HRs R2 H-\nR", {"HR": 2, "R2": 1}),
    ("HTML5 HTML4 Windows Window S3 S30", {"HTML": 1, "HTML5": 1, "Window": 1, "Windows": 1, "S3": 1}),
    ("C&Java, C&C++, .network", {"C": 2, "Java": 1, "C++": 1, ".NET": 0}),
    ("Amazon Web Amazon Web Services", {"Amazon Web Services": 1, "Web": 1}),
    ("ISO 9001:2015, ISO 9001 2015, ISO: 9001:2015", {"ISO 9001:2015": 2}),
    ("Node.js, Power BI, power bi, node. JS", {"NodeJS": 1, "PowerBI": 1}),
    ("Security+, a security badge, Network+ and A+; a network", {"Security+": 1, "A+": 1, "network": 1, "Network+": 1}),
    ("My SQL skills; No SQL", {"MySQL": 0, "NoSQL": 0, "SQL": 2}),
    ("熟悉Java和SQL开发 Java와", {"Java": 2, "SQL": 1}),
    ("", {"Java": 0}),
]


@pytest.mark.parametrize(("text", "expected"), MENTIONS)
def test_mentions(text, expected):
    assert count_mentions([text], list(expected)).tolist() == [list(expected.values())]


def test_a_mention_does_not_run_from_one_text_into_the_next():
    assert count_mentions(["Git SQL", "Server Git Git"], ["SQL Server", "Git"]).tolist() == [[0, 1], [0, 2]]


def test_no_texts_or_no_skills():
    assert count_mentions([], ["Java"]).shape == (0, 1)
    assert count_mentions(["Java"], []).shape == (1, 0)


def test_words():
    texts = ["", " - ", "C/C++17 and c#.NET", "R&D at https://example.org, naïve_user", "Kuber\u00ad\nnetes"]
    assert count_words(texts).tolist() == [0, 0, 6, 4, 1]


@pytest.mark.parametrize("skills", [["++"], [""], ["Go|"]])
def test_a_skill_needs_a_word(skills):
    with pytest.raises(ModelError, match="no word to look for"):
        count_mentions(["Go"], skills)


def test_two_skills_may_not_share_a_spelling():
    with pytest.raises(ModelError, match=r'"Go\|Golang" and "golang" share a spelling'):
        count_mentions(["Golang"], ["Go|Golang", "golang"])


@pytest.mark.parametrize("unit", ["a", "a.", "@a-", " ", "\n ", "\u0301\u0316", "\u00ad ", "1", "Amazon Web ", "a-\n"])
def test_long_repetitive_text_is_read_to_its_end(unit):
    text = "Amazon @" + unit * (200_000 // len(unit)) + ", Java"
    assert count_mentions([text], ["Amazon Web Services", "Java"]).tolist() == [[0, 1]]
