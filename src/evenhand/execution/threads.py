"""Sums depend on how many threads share them, and results must not."""

_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR")
# For a process of Evenhand's own. The libraries read these once, as they are loaded.
ONE_THREAD = dict.fromkeys((*(f"{pool}_NUM_THREADS" for pool in _THREAD_POOLS), "VECLIB_MAXIMUM_THREADS"), "1")
