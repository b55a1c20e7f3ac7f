"""Generated point sets on which the constants of density peaks were chosen. Label −1 is noise."""

import numpy as np

TAU = 2 * np.pi


def stack(parts, noise=None):
    labels = [np.full(len(part), label) for label, part in enumerate(parts)]
    if noise is not None:
        parts, labels = [*parts, noise], [*labels, np.full(len(noise), -1)]
    return np.concatenate(parts), np.concatenate(labels)


def size(rng, low, high):
    return int(np.exp(rng.uniform(np.log(low), np.log(high))))


def rotation(rng, columns):
    return np.linalg.qr(rng.normal(size=(columns, columns)))[0]


def blur(rng, points, width):
    return points + rng.normal(0, width, points.shape)


def arc(rng, rows, radius, start=0.0, end=TAU):
    angle = rng.uniform(start, end, rows)
    return radius * np.c_[np.cos(angle), np.sin(angle)]


def path(rng, rows, corners):
    corners = np.asarray(corners, float)
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))]
    at = rng.uniform(0, along[-1], rows)
    return np.column_stack([np.interp(at, along, column) for column in corners.T])


def ball(rng, rows, columns, inner=0.0):
    direction = rng.normal(size=(rows, columns))
    radius = rng.uniform(inner**columns, 1, (rows, 1)) ** (1 / columns)
    return radius * direction / np.linalg.norm(direction, axis=1, keepdims=True)


def packed(rng, count, columns, apart):
    """Centres of which each is `apart` from its nearest."""
    centres = np.zeros((1, columns))
    while len(centres) < count:
        centre = centres[rng.integers(len(centres))] + apart * ball(rng, 1, columns, 1.0)
        if np.linalg.norm(centres - centre, axis=1).min() > 0.999 * apart:
            centres = np.r_[centres, centre]
    return centres


def rings(rng):
    rows, width = size(rng, 250, 1500), rng.choice([0.0, 0.02, 0.06, 0.11])
    return stack([blur(rng, arc(rng, rows, 1 + ring), width) for ring in range(rng.integers(2, 5))])


def spirals(rng):
    arms, turns, rows = rng.integers(2, 4), rng.uniform(1, 2.5), size(rng, 400, 1200)
    angle = np.linspace(2, 2 + turns * TAU, 300)
    curves = [
        angle[:, None] * np.c_[np.cos(angle + s), np.sin(angle + s)] for s in TAU * np.arange(arms) / arms
    ]
    width = rng.uniform(0.02, 0.25)
    return stack([blur(rng, path(rng, rows, curve), width) for curve in curves])


def waves(rng):
    x, rows, width = np.linspace(0, rng.uniform(6, 20), 200), size(rng, 250, 2000), rng.uniform(0.01, 0.12)
    lines = [np.c_[x, np.sin(x) * rng.uniform(0.8, 1) + 1.2 * line] for line in range(rng.integers(2, 6))]
    return stack([blur(rng, path(rng, rows, line), width) for line in lines])


def bands(rng):
    rows, length, gap = size(rng, 300, 2000), rng.uniform(3, 15), rng.uniform(2.5, 5)
    step = 1 + gap * np.sqrt(length / rows)
    return stack(
        [rng.random((rows, 2)) * [length, 1] + [0, step * band] for band in range(rng.integers(2, 5))]
    )


def frames(rng):
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    outer = path(rng, size(rng, 500, 1500), 4 * square[: rng.integers(4, 6)])
    inner = [
        rng.uniform(-1, 1, (size(rng, 100, 500), 2)) + 1.7 * corner for corner in square[: rng.integers(1, 5)]
    ]
    return stack([blur(rng, outer, rng.uniform(0, 0.12)), *inner])


def strokes(rng):
    """Bent lines, arcs and blobs of unlike sizes, kept a little apart."""
    parts, wanted = [], rng.integers(4, 8)
    while len(parts) < wanted:
        rows, kind = size(rng, 80, 600), rng.integers(3)
        if kind == 0:
            part = blur(rng, path(rng, rows, rng.uniform(-3, 3, (3, 2))), rng.uniform(0.01, 0.1))
        elif kind == 1:
            part = blur(rng, arc(rng, rows, rng.uniform(1, 3), 0, rng.uniform(2, 5)), rng.uniform(0.01, 0.1))
        else:
            part = rng.normal(0, rng.uniform(0.1, 0.5), (rows, 2))
        part = part @ rotation(rng, 2) + rng.uniform(-5, 5, 2)
        if all(np.linalg.norm(part[:, None] - other[::3], axis=2).min() > 0.6 for other in parts):
            parts.append(part)
    return stack(parts)


def noisy_strokes(rng):
    points, labels = strokes(rng)
    noise = rng.uniform(points.min(0), points.max(0), (int(len(points) * rng.uniform(0.05, 0.2)), 2))
    return np.r_[points, noise], np.r_[labels, np.full(len(noise), -1)]


def moons(rng):
    upper, lower = (arc(rng, size(rng, 100, 800), 1, 0, np.pi) for _ in range(2))
    points, labels = stack([upper, [1, 0.5] - lower])
    columns = rng.choice([2, 2, 4, 10])
    return blur(rng, points @ rotation(rng, columns)[:2], rng.uniform(0.04, 0.12)), labels


def shells(rng):
    columns = rng.integers(3, 6)
    cores = [
        rng.normal(0, 0.15, (size(rng, 100, 600), columns)) + np.eye(columns)[0] * x for x in (-0.5, 0.5)
    ]
    return stack([2 * ball(rng, size(rng, 600, 2500), columns, 0.9), *cores[: rng.integers(1, 3)]])


def helices(rng):
    angle, rows = np.linspace(0, rng.uniform(2, 4) * TAU, 300), size(rng, 300, 1000)
    coil = np.c_[np.cos(angle), np.sin(angle), angle / 4]
    parts = [blur(rng, path(rng, rows, coil * [side, side, 1]), rng.uniform(0.02, 0.1)) for side in (1, -1)]
    return stack([*parts, rng.normal(size=(rows, 3)) * 0.6 + [4, 0, 2]])


def few_touching(rng):
    centres = packed(rng, rng.integers(2, 6), rng.integers(2, 4), rng.uniform(3.2, 5.5))
    return stack([blur(rng, np.tile(centre, (size(rng, 40, 300), 1)), 1) for centre in centres])


def many_touching(rng):
    centres, rows = packed(rng, rng.integers(8, 30), 2, rng.uniform(3.6, 6)), size(rng, 50, 200)
    return stack([blur(rng, np.tile(centre, (rows, 1)), rng.uniform(0.8, 1.1)) for centre in centres])


def small_samples(rng):
    centres = packed(rng, rng.integers(2, 6), 2, rng.uniform(5, 8))
    shapes = [rng.normal(size=(size(rng, 15, 60), 2)) * rng.uniform(0.4, 1.6, 2) for _ in centres]
    return stack([shape @ rotation(rng, 2) + centre for shape, centre in zip(shapes, centres, strict=True)])


def ellipses(rng):
    columns = rng.choice([2, 2, 3, 5])
    centres, rows = packed(rng, rng.integers(2, 9), columns, rng.uniform(4, 7)), size(rng, 80, 300)
    axes = np.r_[rng.uniform(2, 3), np.full(columns - 1, rng.uniform(0.25, 0.8))]
    return stack(
        [rng.normal(size=(rows, columns)) * axes @ rotation(rng, columns) + centre for centre in centres]
    )


def cigars(rng):
    rows, apart, length = size(rng, 80, 400), rng.uniform(4, 7), rng.uniform(4, 12)
    parts = [rng.normal(size=(rows, 2)) * [length, 1] + [0, apart * i] for i in range(rng.integers(2, 4))]
    return stack(parts)


def unequal(rng):
    columns = rng.choice([2, 2, 3, 6])
    parts = [rng.normal(size=(size(rng, 100, 1000), columns))]
    for centre in packed(rng, rng.integers(2, 5), columns, rng.uniform(3, 4.5))[1:]:
        parts.append(rng.normal(0, rng.uniform(0.1, 0.5), (size(rng, 40, 500), columns)) + centre)
    return stack(parts)


def tiles(rng):
    """Flat discs and squares that nearly touch, some denser than others."""
    centres, rows = packed(rng, rng.integers(2, 7), 2, rng.uniform(2.05, 2.6)), size(rng, 80, 400)
    shapes = [lambda n: ball(rng, n, 2), lambda n: rng.uniform(-0.8, 0.8, (n, 2))]
    return stack([shapes[rng.integers(2)](size(rng, rows / 2, rows * 2)) + centre for centre in centres])


def wide_blobs(rng):
    columns = size(rng, 5, 50)
    centres, rows = packed(rng, size(rng, 2, 20), columns, rng.uniform(4.5, 8)), size(rng, 50, 250)
    return stack(
        [blur(rng, np.tile(c, (size(rng, rows / 2, rows * 2), 1)), rng.uniform(0.8, 1.2)) for c in centres]
    )


def measurements(rng):
    """Like a small real table: correlated, heavy-tailed and skewed columns, and unequal classes."""
    columns, factors = size(rng, 4, 40), rng.integers(2, 6)
    parts = []
    for centre in packed(rng, rng.integers(2, 7), factors, rng.uniform(3.5, 6)):
        spread = rng.standard_t(7, (size(rng, 25, 250), factors)) * rng.uniform(0.5, 1.3, factors)
        parts.append(spread @ rotation(rng, factors) + centre)
    points, labels = stack(parts)
    points = blur(rng, points @ rng.normal(size=(factors, columns)), 0.8)
    skew = rng.uniform(0.01, 0.5, columns)
    return np.exp(skew * points / points.std(0)) / skew, labels


def uneven_curves(rng):
    """Curves whose density swells and fades along them."""
    rows, width, spiral, parts = size(rng, 300, 2500), rng.uniform(0.01, 0.12), rng.random() < 0.4, []
    height, length = rng.uniform(1, 2.5), rng.uniform(5, 14)
    for curve in range(2 if spiral else rng.integers(2, 5)):
        t = rng.uniform(0, length, rows)
        turn = t + np.pi * curve
        coil = (1 + t[:, None]) * np.c_[np.cos(turn), np.sin(turn)] / 2
        parts.append(blur(rng, coil if spiral else np.c_[t, height * (np.sin(t) + curve)], width))
    return stack(parts)


def bananas(rng):
    bend, parts = rng.uniform(0.05, 0.25), []
    for centre in packed(rng, rng.integers(2, 5), 2, rng.uniform(7, 11)):
        along, across = rng.normal(size=(2, size(rng, 100, 800))) * [[1.7], [rng.uniform(0.2, 0.7)]]
        parts.append(np.c_[along, across + bend * along**2] @ rotation(rng, 2) + centre)
    return stack(parts)


def crossing(rng):
    """Long groups that meet or cross."""
    rows, width, count = size(rng, 100, 600), rng.uniform(0.04, 0.2), rng.integers(2, 5)
    along, parts = [rng.normal, lambda size: rng.uniform(-2, 2, size)][rng.integers(2)], []
    for angle in np.pi * (np.arange(count) + rng.uniform(0, 0.4, count)) / count:
        line = np.outer(along(size=rows), [np.cos(angle), np.sin(angle)])
        parts.append(blur(rng, line + rng.normal(0, 0.7, 2), width))
    return stack(parts)


def loops(rng):
    """Circles that pass through each other."""
    rows, width = size(rng, 300, 1200), rng.uniform(0.02, 0.08)
    centres = packed(rng, rng.integers(2, 5), 2, rng.uniform(1.1, 1.6))
    return stack([blur(rng, arc(rng, rows, rng.uniform(0.9, 1.1)) + centre, width) for centre in centres])


def skewed(rng):
    columns, parts = rng.choice([2, 2, 3, 6]), []
    draw = [lambda shape: rng.gamma(3, 0.58, shape) - 1.7, lambda shape: rng.standard_t(3, shape) * 0.7]
    for centre in packed(rng, rng.integers(2, 6), columns, rng.uniform(4.5, 8)):
        parts.append(draw[rng.integers(2)]((size(rng, 60, 800), columns)) @ rotation(rng, columns) + centre)
    return stack(parts)


def assays(rng):
    """Overlapping classes of unlike spread, in columns of unlike units, rounded and often zero."""
    columns, factors, parts = size(rng, 6, 50), rng.integers(3, 8), []
    for centre in packed(rng, rng.integers(2, 7), factors, rng.uniform(3, 5)):
        rows = size(rng, 30, 400)
        spread = rng.normal(size=(rows, factors)) * rng.lognormal(0, 0.3, (rows, 1)) * rng.uniform(0.5, 1.3)
        parts.append(spread + centre)
    points, labels = stack(parts)
    points = blur(rng, points @ rng.normal(size=(factors, columns)), 1)
    points = np.exp(0.3 * points / points.std(0)) / 0.3
    floor = np.where(rng.random(columns) < 0.2, np.quantile(points, 0.7, axis=0), 0)
    return np.round(np.maximum(points, floor), 1) * rng.lognormal(0, rng.uniform(0, 1.5), columns), labels


def one_shape(rng):
    """A single group whose columns depend on each other."""
    rows, columns = size(rng, 60, 3000), size(rng, 2, 12)
    points = [
        rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns)),
        rng.random((rows, columns)) @ rng.normal(size=(columns, columns)),
        rng.normal(size=(rows, columns)) / np.sqrt(rng.chisquare(4, (rows, 1))),
        ball(rng, rows, columns),
        blur(rng, arc(rng, rows + 200, 1), 0.05),
    ][rng.integers(5)]
    return stack([points])


DEVELOPMENT = [
    rings, spirals, waves, bands, frames, strokes, noisy_strokes, moons, shells, helices, few_touching,
    many_touching, small_samples, ellipses, cigars, unequal, tiles, wide_blobs, measurements,
    uneven_curves, bananas, crossing, skewed, assays, one_shape, loops,
]  # fmt: skip


def structureless(rng):
    """Independent columns of one kind, perhaps rounded, perhaps beside one-hot categories."""
    shape = (size(rng, 30, 5000), size(rng, 1, 50))
    points = [rng.normal, rng.uniform, rng.lognormal][rng.integers(3)](size=shape)
    if rng.random() < 0.4:
        points = np.round(points / points.std(0) * rng.uniform(0.7, 8))
    points = (points - points.mean(0)) / np.maximum(points.std(0), 1e-9)
    for _ in range(rng.choice([0, 0, 0, 1, 2, 6])):
        shares = rng.dirichlet(np.full(rng.integers(2, 6), 4.0))
        points = np.c_[points, np.eye(len(shares))[rng.choice(len(shares), len(points), p=shares)]]
    return points
