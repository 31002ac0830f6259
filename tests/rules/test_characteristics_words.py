import pytest

from docsort.features.phrases import find


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("Short Form Registration", "Short-Form Registratlon Statement"),
        ("Short Form Registration", "THESHORTFORMREGISTRATIONSTATEMENT"),
        ("Short Form Registration", "Shorl Frm Regis tration"),
        ("Short Form Registration", "Short Form Regis-\ntration"),
        ("Amendment to Registration Statement", "Arnendrnent ta Registration Statement"),
        ("Amendment to Registration Statement", "Amendment to Registration Sta ent"),
        ("Gebühr", "GEBUHR: 12"),
        ("Straße", "STRASSE"),
        ("Invoice", "I N V 0 I C E"),
        ("Invoice", "TaxInvoice2024"),
        ("Rechnung", "Rechnunq Nr. 4"),
        ("Form 1040", "Form1O4O"),
        ("Exhibit A", "EXHIBITA"),
        ("dm", "dm-drogerie markt"),
        ("McDonald's", "MCDONALDS"),
        ("030 123456", "Tel. 030/123 456"),
        ("Счёт", "СЧЕТ 12"),
        ("发票", "增值税专用发票号码"),
        ("領収書", "これは領収書です"),
    ],
)
def test_finds_a_phrase_in_spite_of_ocr(phrase, text):
    assert find(phrase, text).value >= 0.5


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("dm", "admit"),
        ("HIT", "white"),
        ("HIT", "hat"),
        ("Lease", "Please"),
        ("Hotel", "Motel"),
        ("Contract", "Contact"),
        ("Rechnung", "Abrechnung"),
        ("Rechnung", "Ab-\nrechnung"),
        ("Rechnung Nummer", "Abrechnung Nummer"),
        ("Registration Statement", "Deregistration Statement"),
        ("Short Form Registration", "Long Form Registration"),
        ("Exhibit A", "Exhibit B"),
        ("Exhibit A", "Exhibit attached"),
        ("Exhibit A to Registration Statement", "Exhibit B to Registration Statement"),
        ("Annual Report Part II", "Annual Report Part III"),
        ("Form 1040", "Form 1041"),
        ("Form 1040", "Form 10400"),
        ("Application Form 1040", "Application Form 21040"),
        ("发票", "发货票"),
        ("Invoice", ""),
    ],
)
def test_does_not_take_other_words_for_it(phrase, text):
    assert find(phrase, text).value == 0


def test_a_title_is_worth_more_than_a_misreading_or_a_mention():
    assert find("Annual Report", "ANNUAL REPORT 2024") == (1, "ANNUAL REPORT")
    assert 0.5 <= find("Annual Report", "Annual Repart").value < 1
    assert 0.5 <= find("Annual Report", "as we said in the annual report of last year").value < 0.8
