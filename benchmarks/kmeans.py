"""k-means against scikit-learn, scikit-learn-intelex, faiss and bkmeans, on two threads.

python benchmarks/kmeans.py --data FOLDER [--only SECTION ...]
"""

import argparse
import os
import tempfile
from pathlib import Path

import kmeans_lloyd
import numpy as np

SAME_COST = 1e-4
# The least geometric mean, and the least for any one shape.
LLOYD_TARGETS = {"float32": (5, 2.5), "float64": (4, 2)}
WITHOUT_AVX512 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+sse2,+avx,+avx2,+fma,+bmi,+bmi2,+popcnt",
    "OPENBLAS_CORETYPE": "Haswell",
    "FAISS_OPT_LEVEL": "avx2",
    "FAISS_SIMD_LEVEL": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def table(header, rows):
    print("", f"| {' | '.join(header)} |", "|" + "---|" * len(header), sep="\n")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def geometric_mean(ratios):
    return np.exp(np.log(ratios).mean())


def lloyd(options, dtype, note="", **variables):
    with tempfile.TemporaryDirectory() as folder:
        paths = kmeans_lloyd.save(kmeans_lloyd.cases(options.data, options.drawn), folder)
        names = ["typica", *kmeans_lloyd.PEERS[dtype]]
        runs = {name: kmeans_lloyd.in_own_process(name, dtype, paths, **variables) for name in names}
    ours, rows, fits, predictions, gaps = runs.pop("typica"), [], [], [], []
    for case, own in ours.items():
        peers = {name: run[case] for name, run in runs.items()}
        fastest = min(peers, key=lambda name: peers[name]["fit"])
        fits.append(peers[fastest]["fit"] / own["fit"])
        predictions.append(min(peer["predict"] for peer in peers.values()) / own["predict"])
        gaps.append(abs(own["cost"] / peers[fastest]["cost"] - 1))
        times = [f"{run['fit'] * 1000:,.2f}" for run in (own, peers[fastest])]
        rows.append([case, *times, fastest, f"{fits[-1]:.1f}x", f"{gaps[-1]:.4%}", f"{predictions[-1]:.1f}x"])
    what = dtype + note
    table([what, "ours, ms", "peer, ms", "fastest peer", "fit", "cost differs by", "predict"], rows)
    (mean, least), wrong = LLOYD_TARGETS[dtype], sum(own["wrong"] for own in ours.values())
    yield (
        f"Lloyd, {what}, geometric mean",
        f"{mean}x",
        f"{geometric_mean(fits):.1f}x",
        geometric_mean(fits) >= mean,
    )
    yield f"Lloyd, {what}, worst shape", f"{least}x", f"{min(fits):.1f}x", min(fits) >= least
    figure = f"{max(gaps):.4%}; {wrong} wrong"
    yield f"same cost, true labels, {what}", "0.01%; 0 wrong", figure, max(gaps) <= SAME_COST and not wrong
    figure = f"{min(predictions):.1f}x (geometric mean {geometric_mean(predictions):.1f}x)"
    yield f"predict, {what}, worst shape", "2x", figure, min(predictions) >= 2


def default_fit(options, quality):
    results = list(quality.default_fits(options.data))
    header = ["default fit", "seeds that find all", "worst cost", "ours, ms", "bkmeans, ms", "speed"]
    rows = [
        [
            name,
            found,
            f"{cost - 1:+.3%}",
            f"{ours * 1000:.1f}",
            f"{theirs * 1000:.0f}",
            f"{theirs / ours:.0f}x",
        ]
        for name, found, cost, ours, theirs in results
    ]
    table(header, rows)
    _, found, costs, ours, theirs = map(np.array, zip(*results, strict=True))
    yield "default fit finds every cluster, worst set", "20 of 20", f"{found.min()} of 20", found.min() == 20
    yield "its cost over bkmeans, worst seed", "+0.1%", f"{costs.max() - 1:+.3%}", costs.max() <= 1.001
    yield "its speed over bkmeans, worst set", "10x", f"{min(theirs / ours):.0f}x", min(theirs / ours) >= 10


def auto(options, quality):
    results = list(quality.chosen_ks(options.data))
    wrong = "".join(f"; {name}: {k} for {true}" for name, true, k in results if k != true)
    right = sum(k == true for _, true, k in results)
    yield '"auto" on the public sets', "all", f"{right} of {len(results)}{wrong}", not wrong


def mixtures(options, quality):
    (right, seconds), (peer_right, peer_seconds) = quality.mixture_choices(options.mixtures)
    figure = f"{right} of {options.mixtures}, against {peer_right}"
    yield '"auto" on fresh mixtures', "right more often than silhouette", figure, right > peer_right
    figure = f"{peer_seconds / seconds:.0f}x ({seconds:.1f} s against {peer_seconds:.0f} s)"
    yield "its speed over the silhouette sweep", "20x", figure, peer_seconds >= 20 * seconds


def memory(_, quality):
    for dtype in ("float32", "float64"):
        peak, allowed = max(quality.extra_memory(dtype, n_clusters=k) for k in (64, "auto"))
        yield (
            f"extra memory, 1M x 32 {dtype}",
            f"{allowed / 1e6:.0f} MB",
            f"{peak / 1e6:.0f} MB",
            peak <= allowed,
        )


def in_this_process(section):
    def run(options):
        import kmeans_quality

        kmeans_quality.warm_up()
        return section(options, kmeans_quality)

    return run


SECTIONS = {
    "float32": lambda options: lloyd(options, "float32"),
    "float64": lambda options: lloyd(options, "float64"),
    "avx2": lambda options: lloyd(options, "float32", " without AVX-512", **WITHOUT_AVX512),
    "default": in_this_process(default_fit),
    "auto": in_this_process(auto),
    "mixtures": in_this_process(mixtures),
    "memory": in_this_process(memory),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public tables and shapes")
    parser.add_argument(
        "--only", nargs="+", choices=SECTIONS, default=[name for name in SECTIONS if name != "avx2"]
    )
    parser.add_argument("--drawn", type=int, default=6, help="shapes drawn at random")
    parser.add_argument("--mixtures", type=int, default=12, help="mixtures drawn at random")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = str(kmeans_lloyd.THREADS)
    results = [result for name in options.only for result in SECTIONS[name](options)]
    table(["what", "target", "figure", ""], [[*row, "met" if met else "missed"] for *row, met in results])


if __name__ == "__main__":
    main()
