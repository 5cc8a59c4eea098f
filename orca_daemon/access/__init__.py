"""Tokens, pairing, devices and TLS."""
