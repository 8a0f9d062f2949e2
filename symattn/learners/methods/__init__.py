"""One module or folder for each method, with its record `METHOD`."""
