"""The engine's hot loops in Cython: one module, `loops`, made of the .pxi files beside it.

Each file mirrors the Python module of the same name, which defines the behaviour and explains it.
"""
