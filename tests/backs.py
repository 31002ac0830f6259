"""Draws the backs of sheets, as shares of the light that they take, and scans them."""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from docsort.ocr.engine import load
from docsort.reading.decoding import Decoded, Scale
from docsort.reading.page import Page

_engine = cache(load)


def page_of(pixels, dpi=None):
    scale = dpi and Scale(dpi, tuple(side / dpi * 25.4 for side in pixels.shape[::-1]), dpi)
    return Page(1, lambda: Decoded(np.ascontiguousarray(pixels), scale=scale), _engine())


class Back:
    """Measured in millimetres. Each method adds one thing, in a way that the seed decides."""

    def __init__(self, seed, dpi=200, size=(210, 297)):
        self.chance, self.dpi, self.size = np.random.default_rng(seed), dpi, np.array(size)
        self.mm = dpi / 25.4
        self.ink = np.zeros(np.round(self.size * self.mm).astype(int)[::-1], np.float32)

    def _add(self, layer, depth, blur=0.04):
        layer = cv2.GaussianBlur(layer.astype(np.float32), (0, 0), blur * self.mm)
        self.ink = 1 - (1 - self.ink) * (1 - layer * np.float32(depth / 255))
        return self

    def _strokes(self, lines, pen):
        points = [np.round(np.array(line) * self.mm * 16).astype(np.int32) for line in lines]
        layer = np.zeros(self.ink.shape, np.uint8)
        return cv2.polylines(layer, points, False, 255, max(1, round(pen * self.mm)), cv2.LINE_8, 4)

    def _patchy(self, low, grain):
        coarse = self.chance.uniform(low, 1, np.ceil(self.size / grain).astype(int)[::-1] + 1)
        return cv2.resize(coarse.astype(np.float32), self.ink.shape[::-1])

    def _somewhere(self, width, height):
        return self.chance.uniform(8, np.maximum(9, self.size - (width + 8, height + 8)))

    def dust(self):
        for pen, count in (0.15, 150), (0.4, 25), (0.8, 4):
            specks = [[place, place] for place in self.chance.uniform(0, self.size, (count, 2))]
            self._add(self._strokes(specks, pen), self.chance.uniform(0.4, 0.9))
        return self

    def streaks(self):
        for x in self.chance.uniform(0, self.size[0], self.chance.integers(1, 4)):
            line = self._strokes([[(x, 0), (x, self.size[1])]], self.chance.uniform(0.1, 0.8))
            self._add(line, self.chance.uniform(0.1, 0.8))
        return self

    def folds(self):
        (width, height), lean = self.size, self.chance.uniform(-3, 3)
        thirds = [[(0, y), (width, y + lean)] for y in (height / 3, 2 * height / 3)]
        cross = [[(0, height / 2), (width, height / 2 + lean)], [(width / 2, 0), (width / 2 - lean, height)]]
        lines = self._strokes(thirds if self.chance.random() < 0.5 else cross, self.chance.uniform(0.2, 0.6))
        return self._add(lines * self._patchy(0.2, 8), self.chance.uniform(0.15, 0.8), 0.2)

    def edges(self):
        (width, height), (a, b, c, d) = self.size, self.chance.uniform(-2, 7, 4)
        paper = np.array([(a, b), (width - c, b + 2), (width - c - 2, height - d), (a - 2, height - d - 2)])
        lid = cv2.fillPoly(np.full(self.ink.shape, 255, np.uint8), [np.int32(paper * self.mm)], 0)
        if self.chance.random() < 0.3:
            lid = self._strokes([[*paper, paper[0]]], 0.4)
        return self._add(lid, self.chance.uniform(0.2, 0.95), 0.15)

    def holes(self):
        count, radius = self.chance.integers(2, 5), self.chance.uniform(2.7, 4)
        x = self.chance.choice([12, self.size[0] - 12])
        centres = [(x, self.size[1] / 2 + 80 * (index - (count - 1) / 2)) for index in range(count)]
        style = self.chance.integers(3)  # Black, or on a white lid a ring or a crescent of shadow.
        turn = np.linspace(0, 3.3 if style == 2 else 6.3, 30)
        rim = np.column_stack([np.cos(turn), np.sin(turn)]) * (radius if style else radius / 2)
        layer = self._strokes([rim + centre for centre in centres], 0.4 if style else radius)
        return self._add(layer, self.chance.uniform(0.5, 0.95), 0.1)

    def staple(self):
        one, turn = self.chance.uniform(7, 15, 2), self.chance.uniform(-0.8, 0.3)
        other = one + 11 * np.array([np.cos(turn), np.sin(turn)])
        marks = [[one, other]] if self.chance.random() < 0.5 else [[one, one + 0.4], [other, other - 0.4]]
        return self._add(self._strokes(marks, 0.6), 0.8)

    def show_through(self, front, depth, blur=0.3):
        height, width = self.ink.shape
        ink = cv2.resize(255 - front[:, ::-1], (width, height), interpolation=cv2.INTER_AREA)
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), self.chance.uniform(-1.5, 1.5), 1)
        matrix[:, 2] += self.chance.uniform(-3, 3, 2) * self.mm
        ink = cv2.warpAffine(cv2.subtract(ink, float(np.median(ink))), matrix, (width, height))
        return self._add(ink * self._patchy(0.75, 3), depth, blur)

    def note(self, depth, words=2, at=None):
        """Joined-up loops, 3 to 6 mm high, whose pressure varies."""
        size = self.chance.uniform(1.5, 3)
        start, lines = self._somewhere(7 * size * words, 10) if at is None else np.array(at, float), []
        for word in range(words):
            letters = self.chance.integers(3, 6)
            time = np.linspace(0, letters, 30 * letters)
            tall = np.interp(time, range(letters + 1), self.chance.uniform(0.4, 1.3, letters + 1))
            loops = np.column_stack([time + 0.35 * np.sin(6.3 * time), tall * np.cos(6.3 * time)])
            lines.append(start + size * (loops + np.array([6.5 * word, 1])))
        return self._add(self._strokes(lines, self.chance.uniform(0.25, 0.4)) * self._patchy(0.6, 0.5), depth)

    def printed(self, text, points, depth=0.9, at=None):
        layer = Image.new("L", self.ink.shape[::-1])
        place = (self._somewhere(len(text) * points / 5, 5) if at is None else np.array(at)) * self.mm
        ImageDraw.Draw(layer).text(tuple(place), text, 255, ImageFont.load_default(points / 72 * self.dpi))
        return self._add(np.asarray(layer), depth)

    def stamp(self, depth):
        corner = self._somewhere(40, 15)
        box = corner + np.array([(0, 0), (36, 0), (36, 13), (0, 13), (0, 0)])
        return self._add(self._strokes([box], 0.5), depth).printed("PAID", 24, depth, corner + 2)

    def photo(self):
        (left, top), layer = np.int32(self._somewhere(50, 40) * self.mm), np.zeros_like(self.ink)
        layer[top : top + round(40 * self.mm), left : left + round(50 * self.mm)] = 255
        return self._add(layer * self._patchy(0.3, 15), self.chance.uniform(0.3, 0.9))

    def scan(self, paper=240, noise=4, quality=None, threshold=None):
        light = cv2.GaussianBlur(1 - self.ink, (0, 0), 0.5) * self._patchy(0.95, 150) * paper
        light += noise * self.chance.standard_normal(light.shape, np.float32)
        pixels = light.clip(0, 255).astype(np.uint8)
        if quality:
            pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)
        if threshold:
            pixels = (pixels > threshold * paper) * np.uint8(255)
        return page_of(pixels, self.dpi)
