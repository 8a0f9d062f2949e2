"""The bundled proof scripts, one for each result."""
