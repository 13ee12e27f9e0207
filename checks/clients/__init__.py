"""Clients generated from openapi.yaml, and the programs that use them."""
