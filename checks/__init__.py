"""Checks that need real parts. Run each from the top of the checkout: `python -m checks.NAME`."""
