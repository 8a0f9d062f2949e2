"""Audits of users' float kernels against the exact answer."""
