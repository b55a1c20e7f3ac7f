"""Result folders to publish and serve, and the command line as a real process."""

import re
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta

import httpx
import numpy as np
import polars as pl
from made_tables import shoppers

import typica

COMMAND = [sys.executable, "-m", "typica"]
AWKWARD = ["=1+1", 'O\'Neil \\ "Ltd" 100%', "</Node> & :name 中"]


def save(table, folder, **options):
    """Through a CSV file, as most users come."""
    source = folder.with_suffix(".csv")
    table.write_csv(source)
    result = typica.find(source, **{"k": 3, "method": "kmeans"} | options)
    result.save(folder)
    return result


def dated_shoppers(rows=900):
    """The third kind of shopper comes only in the second half of the year."""
    table, kinds = shoppers(rows)
    days = np.random.default_rng(1).integers(np.where(kinds == 2, 182, 0), 366)
    return table.with_columns(day=pl.Series([date(2024, 1, 1) + timedelta(int(day)) for day in days]))


def awkward_table(rows=300):
    """Its names and values would break out of SQL, XML or a spreadsheet, and its rules must test them."""
    rng = np.random.default_rng(2)
    kinds = rng.integers(3, size=rows)
    return pl.DataFrame(
        {
            "the % `key`": [f"=K/{number} é" for number in range(rows)],
            'kind "%s" <a>': np.array(AWKWARD)[kinds],
            "noise": rng.normal(size=rows).round(2),
            "pattern": "mine",
        }
    )


def save_awkward(folder):
    return save(awkward_table(), folder, key="the % `key`", columns=['kind "%s" <a>'])


def order_lines(rows=900):
    rng = np.random.default_rng(3)
    customers = rng.integers(150, size=rows)
    return pl.DataFrame(
        {
            "customer": customers + 100,
            "amount": rng.normal(np.array([10, 80, 300])[customers % 3], 2).round(2),
            "shop": np.array(["north", "south", "web"])[customers % 3],
        }
    )


@contextmanager
def serving(model, *arguments, env=None):
    """A client of a server process on a free loopback port. Its `.process` is that process."""
    command = [*COMMAND, "serve", str(model), "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            lines = []
            while not (found := re.search(r" at (http://\S+)", "".join(lines))):
                lines.append(process.stderr.readline())
                assert lines[-1], "".join(lines)
            with httpx.Client(base_url=found[1], trust_env=False, timeout=30) as client:
                client.process = process
                yield client
        finally:
            process.terminate()
            log = process.stderr.read()
        assert "Traceback" not in log, log
