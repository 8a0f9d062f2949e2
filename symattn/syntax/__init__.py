"""Claims as users write them: text, TOML files and SymPy relations."""
