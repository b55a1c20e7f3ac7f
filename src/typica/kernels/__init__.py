"""Compiled loops: arrays in, arrays out, no validation. Numba is imported only here."""
