"""The machinery that the methods share."""
