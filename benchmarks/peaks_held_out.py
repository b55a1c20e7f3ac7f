"""Generated point sets, which had a say in only one constant of density peaks. Label −1 is noise."""

import numpy as np
from peaks_families import TAU, arc, ball, blur, packed, path, rotation, size, stack


def combs(rng):
    """Thin: two combs with their teeth interlaced."""
    teeth, rows, parts = rng.integers(2, 5), size(rng, 600, 2000), []
    for side in (0, 1):
        lines = [[[0, 4.5 * side], [2 * teeth, 4.5 * side]]]
        lines += [[[x, 4.5 * side], [x, 3.5 - 2.5 * side]] for x in 2 * np.arange(teeth) + side + 0.5]
        parts.append(
            np.concatenate(
                [path(rng, int(rows * np.ptp(line, axis=0).sum() / 6 / teeth), line) for line in lines]
            )
        )
    return stack([blur(rng, part, rng.uniform(0.01, 0.08)) for part in parts])


def knots(rng):
    """Thin: closed curves in three dimensions, turned into as many as twenty."""
    t, columns = np.linspace(0, TAU, 400), rng.choice([3, 3, 8, 20])
    trefoil = np.c_[np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)]
    halo = np.c_[4.5 * np.cos(t), 4.5 * np.sin(t), np.sin(2 * t)]
    points, labels = stack([path(rng, size(rng, 500, 1500), curve) for curve in (trefoil, halo)])
    return blur(rng, points @ rotation(rng, columns)[:3], rng.uniform(0.02, 0.1)), labels


def flowers(rng):
    """Nested: a core within wavy outlines."""
    t, petals = np.linspace(0, TAU, 400), rng.integers(3, 7)
    outline = (1 + 0.2 * np.cos(petals * t))[:, None] * np.c_[np.cos(t), np.sin(t)]
    rims = [
        blur(rng, path(rng, size(rng, 250, 700) * n, 1.5 * n * outline), 0.07)
        for n in range(1, rng.integers(2, 4) + 1)
    ]
    return stack([rng.normal(0, 0.2, (size(rng, 50, 400), 2)), *rims])


def bowls(rng):
    """Nested: half-spheres stacked in each other."""
    parts = [
        blur(rng, radius * ball(rng, size(rng, 300, 600) * radius, 3, 1.0), 0.05) for radius in (1, 2, 3)
    ]
    return stack([np.c_[part[:, :2], np.abs(part[:, 2])] for part in parts[: rng.integers(2, 4)]])


def dumbbells(rng):
    """Touching: blobs joined by thin bridges, which count as noise."""
    centres = packed(rng, rng.integers(2, 6), 2, rng.uniform(5.5, 8))
    parts = [centre + rng.laplace(0, 0.7, (size(rng, 80, 400), 2)) for centre in centres]
    return stack(parts, blur(rng, path(rng, 25 * len(centres), centres), 0.1))


def wedges(rng):
    """Touching: flat triangles that meet at their tips."""
    count, parts = rng.integers(2, 5), []
    for angle in TAU * np.arange(count) / count:
        corners = np.r_[[[0, 0]], [[np.cos(angle + turn), np.sin(angle + turn)] for turn in (-0.45, 0.45)]]
        parts.append(rng.dirichlet(np.ones(3), size(rng, 100, 600)) @ corners)
    return stack(parts)


def satellites(rng):
    """Unequal: small, tight groups around a broad one."""
    columns = rng.choice([2, 3, 8])
    moons = [
        rng.normal(0, rng.uniform(0.05, 0.4), (size(rng, 25, 200), columns))
        for _ in range(rng.integers(2, 6))
    ]
    places = np.pad(
        [[np.cos(a), np.sin(a)] for a in TAU * np.arange(len(moons)) / len(moons)], ((0, 0), (0, columns - 2))
    )
    broad = rng.normal(size=(size(rng, 200, 1000), columns))
    return stack(
        [broad, *(moon + rng.uniform(3.5, 5) * place for moon, place in zip(moons, places, strict=True))]
    )


def comets(rng):
    """Unequal: dense heads with fading tails."""
    parts = []
    for centre in packed(rng, rng.integers(2, 6), 2, rng.uniform(6, 9)):
        along = rng.exponential(1.2, size(rng, 80, 600))
        parts.append(np.c_[along, rng.normal(0, 0.2 + 0.2 * along)] @ rotation(rng, 2) + centre)
    return stack(parts)


def fog(rng):
    """Noisy: horseshoes and discs in a uniform background."""
    parts = []
    for centre in packed(rng, rng.integers(3, 7), 2, rng.uniform(3, 4)):
        rows = size(rng, 150, 600)
        shape = blur(rng, arc(rng, rows, 1, 0, 4.5), 0.1) if rng.random() < 0.6 else 0.8 * ball(rng, rows, 2)
        parts.append(shape @ rotation(rng, 2) + centre)
    points = np.concatenate(parts)
    return stack(
        parts,
        rng.uniform(points.min(0) - 1, points.max(0) + 1, (int(len(points) * rng.uniform(0.1, 0.4)), 2)),
    )


def diluted(rng):
    """Noisy and wide: groups that differ in three columns of up to fifty."""
    columns, centres = size(rng, 8, 50), packed(rng, rng.integers(2, 7), 3, rng.uniform(4.5, 7))
    return stack(
        [
            rng.normal(size=(size(rng, 60, 300), columns)) + np.pad(centre, (0, columns - 3))
            for centre in centres
        ]
    )


def sheets(rng):
    """Wide: each group is spread along a few directions of its own."""
    columns, parts = size(rng, 6, 50), []
    for centre in packed(rng, rng.integers(2, 7), columns, rng.uniform(4, 7)):
        flat = rng.normal(0, 2, (size(rng, 60, 300), 3)) @ rotation(rng, columns)[:3]
        parts.append(blur(rng, flat + centre, 0.5))
    return stack(parts)


def tallies(rng):
    """Wide: counts, with rates that differ by group."""
    usual = rng.uniform(1, 3, size(rng, 5, 40))
    rates = np.exp(usual + rng.normal(0, 1.3 / np.sqrt(len(usual)), (rng.integers(2, 6), len(usual))))
    return stack([rng.poisson(rate, (size(rng, 40, 250), len(rate))).astype(float) for rate in rates])


HELD_OUT = [
    combs,
    knots,
    flowers,
    bowls,
    dumbbells,
    wedges,
    satellites,
    comets,
    fog,
    diluted,
    sheets,
    tallies,
]
