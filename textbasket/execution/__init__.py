"""Threads, compiled kernels, progress and cancellation."""
