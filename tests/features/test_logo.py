import math
import pickle

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from docsort.features.logo import Logo
from docsort.reading.raster import Raster, Region

WIDTH, HEIGHT = 600, 800
PAGE = Region(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT)
KINDS = ("flower", "ring", "arrow", "badge", "name")


def drawn(kind, letters="KW"):
    picture = Image.new("L", (480 if kind == "name" else 200, 200), 255)
    draw = ImageDraw.Draw(picture)
    if kind == "flower":
        for petal in np.linspace(0, 2 * math.pi, 5, endpoint=False):
            draw.circle((100 + 52 * math.sin(petal), 100 - 52 * math.cos(petal)), 27, fill=0)
    if kind == "arrow":
        draw.polygon([(100, 20), (180, 180), (100, 130), (20, 180)], fill=0)
    if kind in ("ring", "badge"):
        draw.circle((100, 100), 85, outline=0, width=14)
    if kind in ("badge", "name"):
        text = letters if kind == "badge" else "Quillon & Fox"
        draw.text((picture.width / 2, 100), text, 0, ImageFont.load_default(68), "mm", stroke_width=2)
    return picture


def altered(picture, scale=1.0, degrees=0):
    turned = picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    return turned.resize((round(turned.width * scale), round(turned.height * scale)))


def page_with(*marks, centre=(300, 150)):
    page = Image.new("L", (WIDTH, HEIGHT), 255)
    for row in range(16):
        line = f"{row:02} Oolong tea, 100 g, loose leaf    EUR {row * 37},80    Order 6090"
        ImageDraw.Draw(page).text((30, 330 + 28 * row), line, 0, ImageFont.load_default(18))
    for mark in marks:
        page.paste(mark, (centre[0] - mark.width // 2, centre[1] - mark.height // 2))
    return page


def value(crop, page, area=PAGE):
    return Logo(np.asarray(crop)).find(Raster(np.asarray(page)), area)


@pytest.mark.parametrize("kind", KINDS)
def test_a_logo_is_found_and_others_are_not(kind):
    assert value(drawn(kind), page_with(altered(drawn(kind), 0.6, 2))) > 0.9
    for other in {"flower", "arrow", "badge"} - {kind}:
        assert value(drawn(kind), page_with(drawn(other))) < 0.1


@pytest.mark.parametrize(
    ("scale", "degrees"), [(0.25, 0), (5, 0), (1, 8), (1, -8), (1, 90), (1, 180), (0.5, 275)]
)
def test_the_crop_may_have_any_size_and_be_askew_or_turned(scale, degrees):
    assert value(altered(drawn("name"), scale, degrees), page_with(drawn("name"))) > 0.9


@pytest.mark.parametrize("scale", [0.5, 0.52, 0.54, 0.56])
def test_a_long_name_is_found_between_the_sizes_that_are_tried(scale):
    name = "QUILLON STATIONERY AND BOOKS"
    crop = Image.new("L", (1000, 90), 255)
    ImageDraw.Draw(crop).text((500, 45), name, 0, ImageFont.load_default(56), "mm", stroke_width=1)
    assert value(crop, page_with(altered(crop, scale, 2))) > 0.9


def test_a_logo_may_be_empty_in_the_middle():
    crop = Image.new("L", (1000, 200), 255)
    crop.paste(drawn("flower"), (0, 0))
    crop.paste(drawn("badge"), (800, 0))
    assert value(crop, page_with(altered(crop, 0.5))) > 0.9


def test_a_logo_that_leans_by_design_is_found():
    leaning = altered(drawn("name"), degrees=9)
    assert value(leaning, page_with(leaning)) > 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_the_crop_may_be_tight(kind):
    tight = drawn(kind).crop(drawn(kind).point(lambda grey: 255 - grey).getbbox())
    assert value(tight, page_with(drawn(kind))) > 0.9


def test_text_cut_by_a_loose_crop_is_no_part_of_the_logo():
    loose = page_with(altered(drawn("flower"), 0.6), centre=(300, 260)).crop((170, 180, 400, 386))
    assert value(loose, page_with(drawn("flower"))) > 0.9


def test_faded_and_streaked_print_is_found():
    ink = 255 - np.asarray(page_with(drawn("badge")).filter(ImageFilter.GaussianBlur(1)))
    ink[:, ::17] = 0
    grain = np.random.default_rng(0).normal(0, 3, ink.shape)
    faded = 220 - ink * np.linspace(0.05, 0.3, WIDTH) + grain
    assert value(drawn("badge"), faded.astype(np.uint8)) > 0.9


def test_other_letters_in_the_same_frame_are_another_logo():
    assert value(drawn("badge"), page_with(drawn("badge", "SB"))) < 0.5


def test_a_logo_counts_where_its_centre_lies():
    page = page_with(drawn("flower"))
    assert value(drawn("flower"), page, Region(300, 75, 600, 150)) > 0.9
    assert value(drawn("flower"), page, Region(300, 68, 600, 136)) == 0


def test_the_area_carries_the_angle_of_the_page():
    page = altered(page_with(drawn("name")), degrees=-30)
    frame = Region(page.width / 2, page.height / 2, WIDTH, HEIGHT, math.radians(30))
    assert value(drawn("name"), page, frame) > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (300, 200)])
def test_a_blank_page_of_any_shape_has_no_logo(shape):
    rows, columns = shape
    assert (
        value(drawn("ring"), np.full(shape, 255, np.uint8), Region(columns / 2, rows / 2, columns, rows)) == 0
    )


def test_a_logo_survives_pickling():
    logo = pickle.loads(pickle.dumps(Logo(np.asarray(drawn("flower")))))
    assert logo.find(Raster(np.asarray(page_with(drawn("flower")))), PAGE) > 0.9


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (np.full((80, 80), 255), "blank"),
        (np.zeros((80, 80)), "one shade"),
        (np.random.default_rng(0).normal(230, 4, (80, 80)), "blank"),
        (np.eye(6) * 255, "too small"),
        (np.pad(np.zeros((3, 3)), 60, constant_values=255), "too small"),
    ],
)
def test_an_unusable_picture_is_refused_with_its_cause(picture, cause):
    with pytest.raises(ValueError, match=cause):
        Logo(picture.astype(np.uint8))
