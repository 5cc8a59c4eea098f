"""The checks of `orca doctor`."""
