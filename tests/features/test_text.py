from docsort.features.text import grams, words


def test_grams_ignore_case_accents_and_spacing():
    assert grams("Café  Grün, 12") == grams("C A F E GRUN12") != grams("Cafe Gran 12")


def test_a_misread_letter_costs_only_the_grams_that_hold_it():
    assert len(grams("Hardware ModelFolder") - grams("Hardvare ModelFolder")) == 4


def test_words_know_a_date_by_its_shape():
    assert words("Date: 12.03.2024") == words("date: 31.12.1999") != words("Date: 2024-03-12")
