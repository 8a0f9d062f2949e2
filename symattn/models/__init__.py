"""Attention models, their forward passes and their files."""
