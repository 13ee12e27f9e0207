"""Benchmarks of the release binary. Run each from the top of the checkout: `python -m benches.NAME`."""
