"""Drills: each puts the release binary under one kind of load, and checks what must hold under it."""
