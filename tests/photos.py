"""Draws tables, and photographs sheets that lie on them."""

import cv2
import numpy as np

SIZE = 1800, 2400


def _noise(chance, across, down):
    coarse = chance.standard_normal((down, across), np.float32)
    return cv2.resize(coarse, SIZE, interpolation=cv2.INTER_CUBIC)


def _squares(side):
    down, across = np.indices(SIZE[::-1])
    return ((across + down // 5) // side + (down - across // 5) // side) % 2


TABLES = {
    "dark": lambda chance: 45 + 4 * _noise(chance, 9, 9),
    "light": lambda chance: 212 + 2 * _noise(chance, 9, 9),
    "wood": lambda chance: 125 + 22 * _noise(chance, 260, 5) + 12 * _noise(chance, 12, 3),
    "pale wood": lambda chance: 200 + 16 * _noise(chance, 6, 240),
    "granite": lambda chance: 160 + 45 * _noise(chance, 200, 260),
    "marble": lambda chance: (
        228 - 90 * np.exp(-14 * np.abs(_noise(chance, 7, 9) + _noise(chance, 40, 50) / 6))
    ),
    "checked cloth": lambda chance: 90 + 130 * _squares(chance.integers(50, 140)),
}


def photo(sheets, table, seed, fill=0.8, tilt=22, shift=(0, 0)):
    """The sheets side by side, over this share of the picture, seen from an angle and unevenly lit."""
    chance = np.random.default_rng(seed)
    picture = np.asarray(TABLES[table](chance), np.float32).clip(0, 255)
    lean = np.radians([tilt * chance.choice([-1, 1]), *chance.uniform(-1, 1, 2) * (tilt / 2, 10)])
    turn, _ = cv2.Rodrigues(lean)
    starts = np.cumsum([0] + [1.15 * sheet.shape[1] for sheet in sheets])
    extent = np.array([starts[-2] + sheets[-1].shape[1], max(len(sheet) for sheet in sheets)])
    focus = 0.8 * max(SIZE)
    distance = focus * (extent / SIZE).max() / fill
    for sheet, start in zip(sheets, starts, strict=False):
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * sheet.shape[::-1]
        places = (corners + np.array([start, 0]) - extent / 2) @ turn[:, :2].T + (0, 0, distance)
        seen = focus * places[:, :2] / places[:, 2:] + np.add(shift, 0.5) * SIZE
        matrix = cv2.getPerspectiveTransform(np.float32(corners), np.float32(seen))
        paper = 25 + 0.85 * cv2.GaussianBlur(sheet.astype(np.float32), (0, 0), 0.5 * distance / focus)
        cover = cv2.warpPerspective(np.ones_like(paper), matrix, SIZE)
        shadow = np.roll(cv2.blur(cover, (15, 15)), (5, 4), (0, 1))
        picture = picture * (1 - 0.3 * shadow) * (1 - cover) + cv2.warpPerspective(paper, matrix, SIZE)
    light = cv2.resize(chance.uniform(0.7, 1, (3, 3)).astype(np.float32), SIZE)
    picture = cv2.GaussianBlur(picture, (0, 0), 0.7) * light + 3 * _noise(chance, *SIZE)
    return cv2.imdecode(cv2.imencode(".jpg", picture.clip(0, 255).astype(np.uint8))[1], 0)
