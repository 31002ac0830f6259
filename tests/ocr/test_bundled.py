"""The rewritten networks answer as the originals do, wherever they come from."""

import numpy as np
import pytest

from docsort.demo import draw_scan
from docsort.ocr import bundled, engine, graphs, runtime
from docsort.ocr.characters import OutputLayer


@pytest.fixture(scope="module")
def view():
    return np.asarray(draw_scan("receipt-grocer", 1)[0].convert("L").resize((192, 416)))


def exact(model):
    return runtime.Network(runtime.core().compile_model(model, "CPU", runtime.settings(exact=True)))


def test_the_rewritten_detector_gives_the_same_heat(view):
    first, second = (runtime.core().read_model(bundled.path(bundled.DETECTOR)) for _ in range(2))
    [[heat]], (cells, _) = exact(first)(view), exact(graphs.detector(second))(view)
    assert 0.05 < (heat > 0.5).mean() < 0.5
    np.testing.assert_allclose(np.tanh(graphs.by_pixel(cells) / 2) / 2 + 0.5, heat, atol=1e-3)


def test_a_rare_character_is_not_lost_among_common_ones():
    network, weights = bundled.load(bundled.RECOGNISER)
    alphabet = ["", *network.characters.removesuffix("\n").split("\n"), " "]
    layer = OutputLayer(weights, alphabet)
    for text in ("Total", "12円", "領収書", "5€ Δ"):
        wanted = [alphabet.index(each) for each in text]
        features = 40 * (weights[wanted] - weights.mean(axis=0))[:, :-1]
        logits = features @ weights[:, :-1].T + weights[:, -1]
        classes, chances = layer(features)
        assert classes.tolist() == logits.argmax(axis=1).tolist() == wanted
        np.testing.assert_allclose(chances, 1 / np.exp(logits.T - logits.max(axis=1)).sum(axis=0), atol=0.02)


def test_a_damaged_or_impossible_cache_changes_nothing(view, tmp_path, monkeypatch):
    expected = engine.load().detect(view)[1].transpose(1, 2, 0)

    def check():
        np.testing.assert_array_equal(bundled.load(bundled.DETECTOR)[0](view)[1], expected)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    check()
    [kept] = (tmp_path / "docsort").iterdir()
    whole, made = kept.read_bytes(), kept.stat().st_ino
    check()
    assert kept.stat().st_ino == made
    for damaged in (whole[:-1000], whole[:1_000_000] + bytes(4096) + whole[1_004_096:]):
        kept.write_bytes(damaged)
        check()
        assert kept.read_bytes() != damaged
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept))
    check()


def test_a_user_with_no_home_needs_no_cache(view, tmp_path, monkeypatch):
    """As in a container that is run under any number."""
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    assert bundled.load(bundled.DETECTOR)[0](view)[0].max() > 0
    assert list(tmp_path.iterdir()) == []
