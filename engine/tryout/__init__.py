"""Tries a new workflow on the live site, with other values and every write held, and settles the compiler's guesses."""
