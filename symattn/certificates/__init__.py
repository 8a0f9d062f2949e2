"""Verdicts as files that the kernel can check again."""
