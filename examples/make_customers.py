"""Write customers.csv: two years of a made-up shop's new customers. Every row is synthetic.

Four kinds of customer are planted. In the last four months bargain hunters become more common.
"""

import csv
from datetime import date, timedelta
from pathlib import Path

import numpy as np

ROWS = 3000
FIRST_DAY, DAYS, SALE_DAYS = date(2024, 1, 1), 731, 122
CHANNELS = ["App", "Store", "Web"]
# For each kind: age, orders a year, basket, discount share, odds of each channel, and chance of leaving.
KINDS = [
    (29, 26, 24, 0.12, [0.85, 0.03, 0.12], 0.12),
    (43, 13, 135, 0.08, [0.10, 0.15, 0.75], 0.06),
    (66, 7, 48, 0.05, [0.02, 0.90, 0.08], 0.10),
    (37, 4, 36, 0.62, [0.25, 0.05, 0.70], 0.45),
]
USUAL_MIX, SALE_MIX = [0.32, 0.28, 0.25, 0.15], [0.26, 0.23, 0.19, 0.32]


def customer(number: int, day: int, rng: np.random.Generator) -> dict[str, object]:
    kind = rng.choice(len(KINDS), p=SALE_MIX if day >= DAYS - SALE_DAYS else USUAL_MIX)
    age, orders, basket, discount, channels, leaving = KINDS[kind]
    return {
        "customer_id": 10_001 + number,
        "joined": FIRST_DAY + timedelta(days=day),
        "age": "" if rng.random() < 0.005 else max(18, round(rng.normal(age, 6))),
        "channel": rng.choice(CHANNELS, p=channels),
        "orders_a_year": max(1, round(orders * rng.lognormal(0, 0.25))),
        "basket": round(basket * rng.lognormal(0, 0.25), 2),
        "discount_share": round(float(np.clip(rng.normal(discount, 0.07), 0, 1)), 2),
        "newsletter": rng.choice(["yes", "no"]),
        "churned": "yes" if rng.random() < leaving else "no",
    }


def main() -> None:
    rng = np.random.default_rng(0)
    days = np.sort(rng.integers(DAYS, size=ROWS)).tolist()
    rows = [customer(number, day, rng) for number, day in enumerate(days)]
    rows[1234]["basket"] = 48_250.0  # A slip of the keyboard, for the outlier test to find.
    with Path(__file__).with_name("customers.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
